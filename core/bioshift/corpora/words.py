"""What a word is: the unit of entity tags, distances and word vectors, whatever the tokenizer."""

import re

# Combining accents stay with their letter.
WORD = re.compile(r"[^\W_](?:[^\W_]|[\u0300-\u036f])*|\S")
