"""What models are asked to do. A new task is a package with a `Task`, and a line here."""

from bioshift.tasks.base import Task
from bioshift.tasks.entities import ENTITIES
from bioshift.tasks.relations import RELATIONS

TASKS: dict[str, Task] = {task.name: task for task in (RELATIONS, ENTITIES)}
