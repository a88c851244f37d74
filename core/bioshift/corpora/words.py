"""What a word is: the unit of entity tags, distances and word vectors, whatever the tokenizer."""

import re

# Controls, soft hyphens, zero-width and direction marks, and the byte-order mark.
INVISIBLE = (
    r"\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u034f\u061c\u180e\u200b-\u200f\u202a-\u202e"
    r"\u2060-\u206f\ufe00-\ufe0f\ufeff\ufff9-\ufffb"
)
# A line may be broken at a soft hyphen.
UNSEEN = re.compile(rf"\xad\r?\n|[{INVISIBLE}]")
# Combining accents stay with their letter, and what is unseen does not end a word.
WORD = re.compile(
    rf"[^\W_](?:[^\W_]|[\u0300-\u036f]|(?:{UNSEEN.pattern})+[^\W_])*|[^\s{INVISIBLE}]"
)
