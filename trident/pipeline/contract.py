"""The contract: a valid brief, frozen, with numbered items. It is the only thing a run builds from."""

from pydantic import BaseModel, ConfigDict


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True)


class Gap(Frozen):
    id: str
    text: str


class Item(Frozen):
    """A fix or a deferral, with the gaps that it closes or defers."""

    id: str
    text: str
    gaps: tuple[str, ...] = ()


class Contract(Frozen):
    title: str
    spec: str
    current: str
    gaps: tuple[Gap, ...]
    fixes: tuple[Item, ...]
    out_of_scope: tuple[Item, ...]
    background: str = ""

    def as_text(self) -> str:
        """The block in its plain form, as prompts and commit messages show it."""
        raise NotImplementedError
