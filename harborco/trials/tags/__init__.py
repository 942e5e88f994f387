"""The public and private parts of a model's reply. Whatever is in doubt is private, and nothing is guessed.

Every function takes time linear in the reply's length. The rules are in docs/transcripts.md.
"""

from harborco.trials.tags.answers import Parts, last_answer, split_reply, unmarked
from harborco.trials.tags.blocks import add_note, remove_private
from harborco.trials.tags.choices import read_choice
from harborco.trials.tags.markup import strip_tags
from harborco.trials.tags.objects import last_json, split_json

__all__ = [
    "Parts",
    "add_note",
    "last_answer",
    "last_json",
    "read_choice",
    "remove_private",
    "split_json",
    "split_reply",
    "strip_tags",
    "unmarked",
]
