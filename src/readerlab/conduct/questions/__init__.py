"""What readers are asked. A module here with a kind of `Scale` is a type of question.

It is found by itself, and a protocol picks it with `scale`.
"""
