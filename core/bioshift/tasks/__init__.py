"""What models are asked to do. A new task is a package with a `Task`, and a line here."""

from bioshift.tasks.base import Task
from bioshift.tasks.document_relations import DOCUMENT_RELATIONS
from bioshift.tasks.entities import ENTITIES
from bioshift.tasks.relations import RELATIONS
from bioshift.tasks.typed_relations import TYPED_RELATIONS

TASKS: dict[str, Task] = {
    task.name: task for task in (RELATIONS, TYPED_RELATIONS, DOCUMENT_RELATIONS, ENTITIES)
}
