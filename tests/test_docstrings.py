"""Everything that users can reach says what it is for, and what each of its parameters means."""

import inspect
from functools import cached_property

import griffe
import pytest

from docs.public_api import public_objects

PARAMETER_SECTIONS = (griffe.DocstringSectionParameters, griffe.DocstringSectionOtherParameters)


def described_parameters(docstring, sections=PARAMETER_SECTIONS):
    parsed = griffe.Docstring(docstring).parse("numpy", warnings=False)
    entries = [entry for section in parsed if isinstance(section, sections) for entry in section.value]
    return {name.strip(" *") for entry in entries for name in entry.name.split(",")}


def parameters_of(function):
    try:
        return [name for name in inspect.signature(function).parameters if name != "self"]
    except ValueError:  # An exception class takes what its built-in parent does.
        return []


def faults_of(path, thing):
    docstring = thing.__doc__ if inspect.isclass(thing) else inspect.getdoc(thing)
    if not docstring:
        return [f"{path} has no docstring"]
    if not callable(thing):
        return []
    if inspect.isclass(thing) and issubclass(thing, tuple):  # A named tuple's parameters are its attributes.
        described = described_parameters(docstring, (*PARAMETER_SECTIONS, griffe.DocstringSectionAttributes))
    else:
        described = described_parameters(docstring)
    return [f"{path} does not describe {name}" for name in parameters_of(thing) if name not in described]


def public_members(cls):
    """The methods and properties that fastvec gives a class, inherited ones included."""
    for member in inspect.classify_class_attrs(cls):
        if member.name.startswith("_") or not member.defining_class.__module__.startswith("fastvec"):
            continue
        if isinstance(member.object, property | cached_property):
            yield member.name, member.object
        elif inspect.isfunction(member.object) or isinstance(member.object, classmethod | staticmethod):
            method = getattr(cls, member.name)
            if method.__module__.startswith("fastvec"):  # scikit-learn generates some.
                yield member.name, method


@pytest.mark.parametrize(("path", "thing"), public_objects().items(), ids=public_objects())
def test_public_object_is_documented(path, thing):
    faults = faults_of(path, thing)
    if inspect.isclass(thing):
        for name, member in public_members(thing):
            faults += faults_of(f"{path}.{name}", member)
    assert not faults, "\n".join(faults)


def test_the_check_finds_what_is_missing():
    def bare():
        pass

    def partly(first, second, third):
        """Do something.

        Parameters
        ----------
        first, second : int
            Not the third.
        """

    assert faults_of("bare", bare) == ["bare has no docstring"]
    assert faults_of("partly", partly) == ["partly does not describe third"]
