"""Reads a model's reply, for every kind of study. Only text that is marked as public is ever published.

Every function takes time in proportion to the reply's length. The rules are in docs/transcripts.md.
"""

from harborco.trials.replies.answers import ReplyParts, add_note, split_reply
from harborco.trials.replies.choices import read_choice
from harborco.trials.replies.markup import strip_tags
from harborco.trials.replies.objects import json_object, split_json
from harborco.trials.replies.reasoning import without_reasoning

__all__ = [
    "ReplyParts",
    "add_note",
    "json_object",
    "read_choice",
    "split_json",
    "split_reply",
    "strip_tags",
    "without_reasoning",
]
