"""A model as a user names it: `name@revision+recipe`. Nothing else parses that."""

import re
from typing import NamedTuple

from bioshift.models.encoders import ENCODERS, Encoder
from bioshift.models.recipes import RECIPES

COMMIT = re.compile(r"[0-9a-f]{40}")
USERS_CLASS = re.compile(r"(.+\.py):(\w+)")


class ModelName(NamedTuple):
    source: str  # a short name, Hub id, path or FILE.py:Class, with any `@revision`
    recipe: str = ""  # if the name has one of its own

    @classmethod
    def parse(cls, text: str) -> "ModelName":
        source, _, recipe = text.rpartition("+")
        return cls(source, recipe) if source and recipe in RECIPES else cls(text)

    def __str__(self) -> str:
        return f"{self.source}+{self.recipe}" if self.recipe else self.source

    @property
    def base(self) -> str:
        """Without the revision. A path may hold an @, so look for a file by `source`."""
        return self.source.partition("@")[0]

    @property
    def revision(self) -> str:
        return self.source.partition("@")[2]

    @property
    def encoder(self) -> Encoder | None:
        """The catalogue's entry, if this is a short name."""
        return ENCODERS.get(self.base.lower())

    @property
    def hub_id(self) -> str:
        return self.encoder.hub_id if self.encoder else self.base

    @property
    def users_class(self) -> tuple[str, str] | None:
        """The file and the class in it, if the name is of that form."""
        found = USERS_CLASS.fullmatch(self.source)
        return (found[1], found[2]) if found else None

    def at(self, revision: str) -> "ModelName":
        """The same model at this revision, or with "" at none."""
        return self._replace(source=f"{self.base}@{revision}" if revision else self.base)

    def without_commit(self) -> "ModelName":
        """A branch or a tag stays."""
        return self.at("") if COMMIT.fullmatch(self.revision) else self
