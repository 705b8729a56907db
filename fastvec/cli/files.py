"""What a command reads and writes, declared so that one check covers every command."""

import os
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from fastvec.corpus import TextFiles
from fastvec.io.paths import FilePath, descriptor_of, is_remote, resolved
from fastvec.io.writing import check_outputs, check_writable, is_stream

STDOUT = 1


def _real(path: FilePath) -> Path:
    return Path(os.path.realpath(resolved(path)))


@dataclass(frozen=True)
class Files:
    """The paths of one run of a command. None stands for an option that was not given.

    Attributes
    ----------
    inputs : sequence of paths
        The files and folders that it reads.
    outputs : sequence of paths
        The files that it writes.
    output_folder : path, optional
        The folder that holds all the outputs, if the command makes it.
    """

    inputs: Sequence[FilePath | None] = ()
    outputs: Sequence[FilePath | None] = ()
    output_folder: FilePath | None = None

    def check(self) -> None:
        """Refuse an output that cannot be written, replaces another file of the run, or would be read."""
        outputs = [path for path in self.outputs if path is not None]
        for path in outputs:
            if not os.fspath(path):
                raise ValueError("the name of an output is empty")
            self._refuse_in_input_folder(path)
        if self.output_folder is None or _real(self.output_folder).is_dir():
            check_outputs(outputs, self.inputs)
        else:
            _check_new_folder(self.output_folder)

    def writes_to_stdout(self) -> bool:
        """Tell whether an output is a name such as /dev/stdout."""
        return any(path is not None and descriptor_of(path) == STDOUT for path in self.outputs)

    def spare_folders(self, output: FilePath) -> list[Path]:
        """List the folders that could take the result if `output` fails, the nearest first."""
        folders = [] if is_stream(output) else [_real(output).parent]
        folders += [Path.cwd(), Path(tempfile.gettempdir())]
        return [folder for folder in folders if self._input_folder_of(folder / "result") is None]

    @cached_property
    def _input_folders(self) -> list[Path]:
        """The folders whose files are read, with those that links in them lead to."""
        folders = []
        for path in self.inputs:
            if path and os.path.isdir(resolved(path)):
                subfolders = dict.fromkeys(os.path.dirname(file) for file in TextFiles(path).files())
                folders += [_real(folder) for folder in (path, *subfolders)]
        return folders

    def _input_folder_of(self, file: Path) -> Path | None:
        """Find the input folder in which a file would be read. A hidden one is not."""
        for folder in self._input_folders:
            if file.is_relative_to(folder):
                names = file.relative_to(folder).parts
                if not any(name.startswith(".") for name in names):
                    return folder
        return None

    def _refuse_in_input_folder(self, path: FilePath) -> None:
        if is_remote(path):
            return
        folder = self._input_folder_of(_real(path))
        if folder is not None:
            raise ValueError(
                f"cannot write {os.fspath(path)}: it is in the input folder {folder}, so the next run would "
                "read it as input. Write it outside that folder."
            )


def _check_new_folder(folder: FilePath) -> None:
    """Refuse a folder that cannot be made, without making it yet."""
    if is_remote(folder):
        raise ValueError(f"cannot write into {os.fspath(folder)}: the folder must be on this machine")
    existing = _real(folder)
    while not existing.exists():
        existing = existing.parent
    if not existing.is_dir():
        raise NotADirectoryError(f"cannot write into {os.fspath(folder)}: {existing} is not a folder")
    check_writable(existing / _real(folder).relative_to(existing).parts[0])
