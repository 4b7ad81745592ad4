"""Write options.md from the commands' own declarations: python docs/options.py"""

from itertools import groupby
from pathlib import Path

from readerlab.commands.declaring import COMMANDS
from readerlab.core.mentions import flag, in_terminal
from readerlab.core.options import Option

PAGE = Path(__file__).with_suffix(".md")
_LEAD = """# Every option

`--df-rule imrmc` in the terminal is `df_rule="imrmc"` in [Python](python.md).
`analyze` takes the options of the analysis that it picks.
This page says what `--help` says, and `python docs/options.py` writes it.
"""


def _row(option: Option) -> tuple[str, str]:
    default, said = option.parameter.default, option.help(in_terminal)
    if option.choices:
        said += f" Choices: {', '.join(f'`{choice}`' for choice in option.choices)}."
    if default not in (None, "", option.parameter.empty) and option.kind is not bool:
        said += f" Default: `{default}`."
    return f"`{flag(option.name)}`", said


def page() -> str:
    takers: dict[tuple, list[str]] = {}
    for command in COMMANDS.values():
        for option in command.options.values():
            if command.name != "analyze" and option.parameter.kind is option.parameter.KEYWORD_ONLY:
                takers.setdefault((option.about.group, *_row(option)), []).append(command.name)
    lines = [_LEAD]
    for group, rows in groupby(sorted(takers, key=lambda row: row[0]), lambda row: row[0]):
        lines += [f"## {group.title}", "", "| Option | Of | Meaning |", "|---|---|---|"]
        lines += [f"| {row[1]} | {', '.join(takers[row])} | {row[2]} |" for row in rows]
        lines.append("")
    return "\n".join(lines)


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
