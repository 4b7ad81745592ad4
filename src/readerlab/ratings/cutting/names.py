"""Labels within names: 'Adler_aided.csv' and 'Case 1 [Standard]' each have two."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import compress, pairwise

from readerlab.ratings.sheets import vocabulary
from readerlab.ratings.sheets.sheet import LEVEL_MARK

_TOKEN = re.compile(r"\d+[.,]\d+[^\W_]*|[^\W_]+")
_FINE_TOKEN = re.compile(r"[^\W\d_]+\d+(?=[A-Z])|" + _TOKEN.pattern)  # R1FBP
_STRONGEST_FIRST = (LEVEL_MARK.strip(), "[", ":", "|", "(", "_", ",", "-", ".", "")
_FILE_TYPE = re.compile(
    r"\.(png|jpe?g|tiff?|bmp|dcm|nii|nrrd|mh[ad]|svs|ndpi|npy|mp4|avi)(\.gz)?$", re.IGNORECASE
)
_MOST_CUTS = 12
Cut = tuple[list[str], list[str]]


@dataclass(frozen=True)
class Part:
    labels: list[str]  # one for each name
    before: str = ""  # the words that all names have there, which may say what the part is


def split_into_parts(names: Sequence[str]) -> list[Part]:
    """The parts that vary. Together they tell apart whatever the names do."""
    distinct = list(dict.fromkeys(names))
    place = {name: at for at, name in enumerate(distinct)}
    parts = _parts(distinct) if len(distinct) > 1 else []
    if parts and len(set(zip(*(part.labels for part in parts), strict=True))) < _count(distinct):
        parts = [Part(distinct)]  # they differ in punctuation alone, as 'AI+' and 'AI-' do
    return [Part([p.labels[place[name]] for name in names], p.before) for p in parts]


def without_file_type(image: str) -> str:
    return _FILE_TYPE.sub("", image)


def completed(part: Part, is_cut: Sequence[bool]) -> Part:
    """A label that was cut short becomes the longer one that it starts, if there is only one."""
    labels, distinct = list(part.labels), set(part.labels)
    for at in (at for at, cut in enumerate(is_cut) if cut and labels[at]):
        longer = [label for label in distinct if label.startswith(labels[at])]
        whole = max(longer, key=len)
        # 'R1' is no short form of 'R10'.
        if all(map(whole.startswith, longer)) and not labels[at][-1].isdigit():
            labels[at] = whole
    return Part(labels, part.before)


def _count(labels: Sequence[str]) -> int:
    return len({label.casefold() for label in labels})


def _parts(names: list[str]) -> list[Part]:
    ranked = [(rank, cut) for weak, cut in _cuts(names) if (rank := _rank(names, cut, weak))]
    if not ranked:
        return _numbered_stems(names) or [_trimmed(names)]
    _, halves = max(ranked, key=lambda each: each[0])
    return [part for half in halves for part in split_into_parts(half)]


def _numbered_stems(names: list[str]) -> list[Part]:
    """'Noise', 'Noise2', 'Contrast' and 'Contrast2' are two stems, each with two numbers."""
    stems = [name.rstrip("0123456789._ ") for name in names]
    numbers = [name[len(stem) :].strip("._ ") for name, stem in zip(names, stems, strict=True)]
    sizes = _count(stems), _count(numbers)
    is_grid = min(sizes) > 1 and sizes[0] * sizes[1] == _count(names) and all(stems)
    if not is_grid or any(map(vocabulary.ends_in_numbered_noun, stems)):
        return []
    first = "0" if "1" in numbers else "1"
    return [Part(stems), Part([n or first for n in numbers])]


def _cuts(names: list[str]) -> Iterator[tuple[int, Cut]]:
    """At the first, second or last separator of one kind, and then of any kind."""
    tokens = map(_FINE_TOKEN.finditer, names)
    gaps = [[(a.end(), b.start()) for a, b in pairwise(own)] for own in tokens]
    for weakness, mark in enumerate(_STRONGEST_FIRST):
        own = [
            [g for g in each if mark in name[slice(*g)]]
            for name, each in zip(names, gaps, strict=True)
        ]
        n_cuts = min(max(map(len, own)), _MOST_CUTS)
        for at in (*range(n_cuts), *range(-1, -n_cuts - 1, -1)):
            halves = [
                (name[: each[at][0]], name[each[at][1] :])
                if -len(each) <= at < len(each)
                else ((name, "") if at >= 0 else ("", name))
                for name, each in zip(names, own, strict=True)
            ]
            yield weakness, ([left for left, _ in halves], [right for _, right in halves])


def _rank(names: list[str], cut: Cut, weakness: int) -> tuple[float, ...] | None:
    """The best cut leaves a full grid, in which each left half meets each right one."""
    left, right = cut
    n, sizes = _count(names), (_count(left), _count(right))
    if min(sizes) < 2 or min(sizes) == n:
        return None
    is_numbered = all(text[:1].isdigit() or len(text) == 1 for text in right if text)
    if is_numbered and all(map(vocabulary.ends_in_numbered_noun, left)):
        return None  # 'Reader 1' is one label
    if all(vocabulary.has_a_unit(f"{a[-1:]} {b[:4]}") for a, b in zip(left, right, strict=True)):
        return None  # and so is '80 kV'
    density = n / (sizes[0] * sizes[1])
    if "" in left or "" in right:  # 'R1' beside 'R1_AI'
        full = right if "" in left else left
        is_whole = [bool(a and b) for a, b in zip(left, right, strict=True)]
        bare = {name.casefold() for name, whole in zip(names, is_whole, strict=True) if not whole}
        longer = {text.casefold() for text in compress(full, is_whole)}
        is_meant = density == 1 or all(map(vocabulary.names_a_reader, full))
        return (max(sizes) < n, density, -weakness, 0) if longer <= bare and is_meant else None
    is_grid = max(sizes) < n and density >= 0.5
    if not is_grid and not any(map(_is_a_label, (left, right), (right, left))):
        return None
    return is_grid, density, -weakness, not is_numbered


def _is_a_label(half: list[str], other: list[str]) -> bool:
    """Whether the half that repeats has a meaning by itself, as where readers differ by group."""
    distinct = list(dict.fromkeys(half))
    if len(distinct) == len(half):
        return False
    if any(all(map(test, distinct)) for test in (vocabulary.names_a_case, _is_numbered_reader)):
        return True
    own, others = vocabulary.labels_suggest(distinct), vocabulary.labels_suggest(other)
    if own == others or own == "reader":
        return False
    if own or others in {"modality", "repeat"}:
        return True
    return all(text[-1].isdigit() for text in other) and others != "reader"


def _is_numbered_reader(text: str) -> bool:
    return vocabulary.names_a_reader(text) and any(map(str.isdigit, text))


def _trimmed(names: list[str]) -> Part:
    """Less what all have at either end, unless the label needs it, as 'Reader 1' and '80 kV' do."""
    if "" in names:
        given = _trimmed(list(filter(None, names))).labels if len(names) > 2 else [max(names)]
        plain = f"without {given[0].strip('()[]')}" if len(given) == 1 else "plain"
        return Part([given.pop(0).strip("()[]") if name else plain for name in names])
    tokens = [list(_TOKEN.finditer(name)) for name in names]
    shortest = min(map(len, tokens))
    if not shortest:
        return Part(names)

    def n_shared(step: int, most: int) -> int:
        places = range(most) if step > 0 else range(-1, -most - 1, -1)
        differing = (n for n, at in enumerate(places) if _count([own[at][0] for own in tokens]) > 1)
        return next(differing, most)

    start = n_shared(1, shortest - 1)
    end = n_shared(-1, shortest - 1 - start)
    name, own = names[0], tokens[0]
    is_short = all(each[start][0][0].isdigit() or len(each[start][0]) == 1 for each in tokens)
    is_short &= not all(map(vocabulary.has_a_unit, names))
    if start and _belongs(own[start - 1], own[start], is_short):
        start -= 1
    if end:
        word, is_number = own[-end][0], all(each[-end - 1][0][-1].isdigit() for each in tokens)
        gap = name[own[-end - 1].end() : own[-end].start()]
        is_unit = is_number and vocabulary.has_a_unit(f"1{word}")
        end -= is_unit or (gap in " _-" and vocabulary.names_a_condition(word) and not is_number)
    spelt: dict[str, str] = {}
    labels = []
    for text, each in zip(names, tokens, strict=True):
        label = text[each[start].start() : each[-1 - end].end()]
        label += "".join(b for a, b in ("()", "[]") if label.count(a) > label.count(b))
        label += "%" * text[each[-1 - end].end() :].startswith("%")
        labels.append(spelt.setdefault(label.casefold(), label))
    return Part(labels, name[: own[start].start()])


def _belongs(before: re.Match[str], first: re.Match[str], is_before_a_number: bool) -> bool:
    word, gap = before[0], before.string[before.end() : first.start()]
    if set(vocabulary.words(word)) <= vocabulary.FILLER or gap.strip() not in {"", *"_-.#"}:
        return False
    is_meant = vocabulary.has_meaning(word) or word[-1].isdigit()
    return is_before_a_number or (gap in {" ", ". "} and is_meant)
