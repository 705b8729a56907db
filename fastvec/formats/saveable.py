"""`save`, `load`, pickling and copying, for everything that has them.

All four go through one description of an object, its fields. A class says what those are in `_fields`,
and checks them on the way back in `_restore`. Saving tries `_restore` before it writes, so whatever a class
checks there can never get into a file.
"""

import inspect
import os
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager, nullcontext
from typing import IO, Any, ClassVar, Self

import numpy as np

from fastvec.formats import native
from fastvec.formats.objects import HEAD_BYTES, check_mmap, read_object
from fastvec.formats.saved import STRUCTURE_ERRORS, Fields, Saved, cause_of, damage_in
from fastvec.io.paths import FilePath
from fastvec.io.reading import peek, reading

__all__ = ["KINDS", "Fields", "FileOrPath", "Saveable", "as_saved", "restored", "saved_from", "unpickle"]

type FileOrPath = FilePath | IO[bytes]

#: The class that each kind of file opens as.
KINDS: dict[str, type[Saveable]] = {}


class Saveable:
    """An object that can be saved. A subclass that names its `kind` is what files of that kind open as."""

    _kind: ClassVar[str]
    #: Whether `load` maps the arrays unasked, since nothing ever changes them. It then checks them.
    _mapped: ClassVar[bool] = False
    #: The files of text that this object was made from, which saving it must not replace.
    _source_files: tuple[str, ...] = ()

    def __init_subclass__(cls, kind: str | None = None, **keywords: object) -> None:
        super().__init_subclass__(**keywords)
        if kind is not None:
            cls._kind = kind
            KINDS[kind] = cls

    def _fields(self) -> Fields:
        """Describe the object. By default that is its public attributes, those that a user set too."""
        return {name: value for name, value in vars(self).items() if not name.startswith("_")}

    def _restore(self, fields: Fields) -> None:
        """Fill a bare instance. The fields may come from a file, so a subclass checks those it relies on."""
        for name, value in fields.items():
            hides_a_method = getattr(type(self), name, None) is not None
            if not name.startswith("_") and not hides_a_method:
                vars(self)[name] = value

    def _held_still(self) -> AbstractContextManager[object]:
        """Keep other threads from changing the object while it is written."""
        return nullcontext()

    def save(
        self,
        fname_or_handle: FileOrPath,
        separately: object = None,
        sep_limit: int | None = None,
        ignore: Iterable[str] = (),
        pickle_protocol: int | None = None,
    ) -> None:
        """Write the object to one file in fastvec's format.

        An old file is replaced only once the new one is whole. Functions are never stored.

        Parameters
        ----------
        fname_or_handle : path or binary file
            Where to write.
        separately, sep_limit, pickle_protocol
            gensim's arguments, which have no effect.
        ignore : iterable of str
            Attributes to leave out.

        Raises
        ------
        OSError
            If the file cannot be written, or there is no room for it.
        ValueError
            If `load` would refuse the result, or the path is that of a file that the object was made from.
        TypeError
            If a key or an attribute is not plain data.
        """
        with self._held_still():
            self._write(fname_or_handle, as_saved(self, ignore))

    def _write(self, target: FileOrPath, saved: Saved) -> None:
        if isinstance(target, str | os.PathLike):
            native.save(target, saved, self._source_files)
        else:
            native.write(target, saved)

    @classmethod
    def load(cls, fname: FileOrPath, mmap: str | None = None) -> Self:
        """Open what `save` wrote, in fastvec or in gensim.

        Parameters
        ----------
        fname : path or binary file
            What to read.
        mmap : {None, "r", "c"}
            Map the arrays instead of reading them: read-only, or with changes kept in memory. The file
            then opens at once, but the arrays' checksums are not verified.

        Returns
        -------
        object
            A new instance of this class.

        Raises
        ------
        ValueError
            If the file is damaged, or holds something else.
        OSError, EOFError
            If it cannot be read, or not to its end.
        """
        return cls._load(fname, mmap, {})

    @classmethod
    def _load(cls, fname: FileOrPath, mmap: str | None, given_again: Fields) -> Self:
        """`load`, with some fields that no file holds, such as functions."""
        check_mmap(mmap)
        maps_unasked = cls._mapped and mmap is None
        source: AbstractContextManager[IO[bytes]]
        if isinstance(fname, str | os.PathLike):
            name = os.fspath(fname)
            source = reading(fname)
        else:
            name = str(getattr(fname, "name", "the stream"))
            source = nullcontext(fname)
        with source as opened:
            head, file = peek(opened, HEAD_BYTES)
            saved = read_object(file, head, name, "r" if maps_unasked else mmap, verify=maps_unasked)
        if saved is None:
            raise ValueError(f"{name} was not written by save(). If it holds vectors, fastvec.load opens it.")
        with damage_in(name):
            found = restored(Saved(saved.kind, saved.fields | given_again), cls)
        return cls._accept(found, name)

    @classmethod
    def _accept(cls, found: Saveable, name: str) -> Self:
        """Check that a file held this class or, for a user's subclass, the class that it derives from."""
        our_class = KINDS.get(getattr(cls, "_kind", ""), cls)
        if not isinstance(found, our_class):
            kind = type(found).__name__
            raise ValueError(
                f"{name} holds {kind}, not {cls.__name__}: open it with {kind}.load or fastvec.load"
            )
        return found  # type: ignore[return-value]

    def __reduce__(self) -> tuple[Callable[..., Saveable], tuple[object, ...], tuple[Fields, Fields]]:
        cls = type(self)
        with self._held_still():
            fields = self._fields()
        if _is_ours(cls):
            return unpickle, (self._kind, native.VERSION), (fields, {})
        return unpickle, (cls, native.VERSION), (fields, _subclass_attributes(self))

    def __setstate__(self, state: tuple[Fields, Fields]) -> None:
        fields, subclass_attributes = state
        self._restore(dict(fields))
        vars(self).update(subclass_attributes)


def _is_ours(cls: type) -> bool:
    return cls.__module__.partition(".")[0] == "fastvec"


def _subclass_attributes(instance: Saveable) -> Fields:
    """Find the private attributes of a user's subclass: those that none of our classes declares."""
    ours = {name for cls in type(instance).__mro__ if _is_ours(cls) for name in inspect.get_annotations(cls)}
    return {
        name: value for name, value in vars(instance).items() if name.startswith("_") and name not in ours
    }


def unpickle(kind: str | type[Saveable], version: int) -> Saveable:
    """Make the empty object that `pickle` then fills.

    Pickles name this function and no module inside the package, so they outlast a change of layout.

    Parameters
    ----------
    kind : str or type
        The kind of object, or a user's subclass.
    version : int
        The version of fastvec's format that describes the object.

    Returns
    -------
    object
        An instance with no attributes yet.

    Raises
    ------
    ValueError
        If the pickle is from a later release.
    """
    if version > native.VERSION:
        raise ValueError(f"this pickle has format version {version}. Upgrade fastvec")
    return object.__new__(KINDS[kind] if isinstance(kind, str) else kind)


unpickle.__module__ = "fastvec"


def as_saved(instance: Saveable, ignore: Iterable[str] = ()) -> Saved:
    """Describe an object as plain data, without its functions and the fields in `ignore`."""
    return saved_from(instance._kind, instance._fields(), ignore)


def saved_from(kind: str, fields: Fields, ignore: Iterable[str] = ()) -> Saved:
    """Do what `as_saved` does, for fields that are at hand.

    Raises
    ------
    ValueError
        If `load` would refuse the description, as it may after an edit to an attribute.
    """
    if isinstance(ignore, str):
        raise TypeError(f"ignore must be a collection of names: write ignore=[{ignore!r}]")
    ignored = frozenset(ignore)
    try:
        described = _described(kind, {name: value for name, value in fields.items() if name not in ignored})
        restored(_lent(described))
    except STRUCTURE_ERRORS as error:
        left_out = sorted(ignored & fields.keys())
        without = f" without {', '.join(left_out)}" if left_out else ""
        raise ValueError(
            f"this {kind} cannot be saved{without}, since the file would not open: {cause_of(error)}"
        ) from error
    return _without_functions(described)


def _described(kind: str, fields: Fields) -> Saved:
    """Replace each object among the fields with its own description."""

    def describe(inner: Saveable) -> Saved:
        return _described(inner._kind, inner._fields())

    return Saved(kind, {name: _converted(value, Saveable, describe) for name, value in fields.items()})


def _without_functions(saved: Saved) -> Saved:
    data = {name: value for name, value in saved.fields.items() if not callable(value)}
    return Saved(saved.kind, {name: _converted(data[name], Saved, _without_functions) for name in data})


def _lent(saved: Saved) -> Saved:
    """Copy a description so that restoring it changes nothing in the original, and copies no array."""
    return Saved(saved.kind, {name: _lent_value(value) for name, value in saved.fields.items()})


def _lent_value(value: object) -> object:
    if isinstance(value, np.ndarray):
        view = value.view()
        view.flags.writeable = False  # As if mapped, which every class can open.
        return view
    if isinstance(value, dict | list):
        value = value.copy()
    return _converted(value, Saved, _lent)


def restored(saved: Saved, wanted: type[Saveable] | None = None) -> Any:
    """Make the object, as an instance of `wanted` if that is a user's subclass of its kind."""
    if saved.kind not in KINDS:
        raise ValueError(f"it holds a {saved.kind}, which this release does not know. Upgrade fastvec")
    cls = KINDS[saved.kind]
    if wanted is not None and getattr(wanted, "_kind", None) == saved.kind:
        cls = wanted
    instance = object.__new__(cls)
    instance._restore({name: _converted(value, Saved, restored) for name, value in saved.fields.items()})
    return instance


def _converted[Inner](value: object, kind: type[Inner], convert: Callable[[Inner], object]) -> object:
    """Convert a field that is an object of this kind, or a list of such."""
    if isinstance(value, kind):
        return convert(value)
    if isinstance(value, list) and value and isinstance(value[0], kind):
        return [_converted(item, kind, convert) for item in value]
    return value
