"""`save` and `load`, for everything that has them."""

import os
from collections.abc import Callable, Iterable
from contextlib import nullcontext
from typing import IO, Any, ClassVar, Self

from fastvec.formats import native
from fastvec.formats.objects import HEAD_BYTES, read_object
from fastvec.formats.saved import Saved, damage_in
from fastvec.io.files import FilePath, reading, replacing

KINDS: dict[str, type["Saveable"]] = {}


class _OnClassOnly:
    """`model.load(path)` would seem to fill `model`, and leave it untouched."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self.method = classmethod(function)

    def __get__(self, instance: Any, owner: type) -> Callable[..., Any]:
        if instance is not None:
            raise AttributeError(f"load returns a new object: write model = {owner.__name__}.load(path)")
        return self.method.__get__(None, owner)


class Saveable:
    """A class that names its `kind` is what files of that kind open as."""

    _kind: ClassVar[str]
    #: Whether `load` maps the arrays unasked, since nothing ever changes them.
    _mapped: ClassVar[bool] = False

    def __init_subclass__(cls, kind: str | None = None, **keywords: Any) -> None:
        super().__init_subclass__(**keywords)
        if kind is not None:
            cls._kind, KINDS[kind] = kind, cls

    def _fields(self) -> dict[str, Any]:
        """What is saved: public attributes, users' own too, but no callables."""
        public = ((name, value) for name, value in vars(self).items() if name[0] != "_")
        return {name: value for name, value in public if isinstance(value, Saveable) or not callable(value)}

    def _restore(self, fields: dict[str, Any]) -> None:
        """Fill a bare instance. The fields come from a file, so a subclass checks those it relies on."""
        own = {
            name: value
            for name, value in fields.items()
            if name[0] != "_" and getattr(type(self), name, None) is None
        }
        vars(self).update(
            {name: restored(value) if isinstance(value, Saved) else value for name, value in own.items()}
        )

    def _saved(self, ignore: Iterable[str] = ()) -> Saved:
        fields = {name: value for name, value in self._fields().items() if name not in ignore}
        nested = {name: value._saved() for name, value in fields.items() if isinstance(value, Saveable)}
        return Saved(self._kind, fields | nested)

    def save(
        self,
        fname_or_handle: FilePath | IO[bytes],
        separately: Any = None,
        sep_limit: int | None = None,
        ignore: Iterable[str] = (),
        pickle_protocol: int | None = None,
    ) -> None:
        """Write one file in fastvec's format. An old file is replaced only once all is written.

        Attributes named in `ignore` are left out. gensim's other arguments have no effect.
        """
        saved = self._saved(frozenset(ignore))
        if isinstance(fname_or_handle, str | os.PathLike):
            with replacing(fname_or_handle) as draft:
                native.write(draft, saved, by_name=True)
        else:
            native.write(fname_or_handle, saved, by_name=False)

    @_OnClassOnly
    def load(cls: Any, fname: Any, mmap: str | None = None, **needs: Any) -> Any:
        """Open what `save` wrote, here or in gensim. With `mmap` "r" or "c", arrays are read on demand."""
        is_path = isinstance(fname, str | os.PathLike)
        path: Any = fname if is_path else str(getattr(fname, "name", "the stream"))
        with reading(path) if is_path else nullcontext(fname) as file:
            saved = read_object(file, file.read(HEAD_BYTES), path, mmap or ("r" if cls._mapped else None))
        if saved is None:
            raise ValueError(
                f"{os.fspath(path)} was not written by save(). If it holds vectors, fastvec.load opens it."
            )
        with damage_in(os.fspath(path)):
            found = restored(Saved(saved.kind, saved.fields | needs), cls)
        return cls._accept(found, os.fspath(path))

    @classmethod
    def _accept(cls, found: "Saveable", name: str) -> Self:
        if not isinstance(found, cls) and not isinstance(found, KINDS.get(getattr(cls, "_kind", ""), cls)):
            kind = type(found).__name__
            raise WrongKindError(
                f"{name} holds {kind}, not {cls.__name__}: open it with {kind}.load or fastvec.load"
            )
        return found  # type: ignore[return-value]


class WrongKindError(ValueError, AttributeError):
    """Programs written for gensim expect an AttributeError."""


def restored(saved: Saved, wanted: type[Saveable] | None = None) -> Any:
    """The object, as an instance of `wanted` if that is a user's subclass of its kind."""
    if saved.kind not in KINDS:
        raise ValueError(f"it holds a {saved.kind}, which this release does not know. Upgrade fastvec")
    cls = wanted if wanted and getattr(wanted, "_kind", None) == saved.kind else KINDS[saved.kind]
    instance = cls.__new__(cls)
    instance._restore(dict(saved.fields))
    return instance
