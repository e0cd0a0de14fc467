"""From LLVM's instructions to machine code for this processor, and calling that code."""

import ctypes
import struct
import sys
from collections.abc import Callable
from operator import attrgetter
from typing import Any

import llvmlite
import llvmlite.binding as llvm
import numpy as np

from tdsim.kernel.part import Part
from tdsim.runtime.compiler import cache
from tdsim.runtime.compiler.arithmetic import C_FUNCTIONS
from tdsim.runtime.compiler.storage import ENTRY_POINT
from tdsim.runtime.compiler.translator import Translation

CODES = {bool: "q", int: "q", float: "d", memoryview: "Qq"}

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()
PROCESSOR = llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()

if sys.platform == "win32":  # LLVM would take these from msvcrt, whose last digits are not Python's
    for _function in C_FUNCTIONS:
        _address = ctypes.cast(getattr(ctypes.cdll.ucrtbase, _function.__name__), ctypes.c_void_p)
        llvm.add_symbol(_function.__name__, _address.value)


def _target_machine() -> llvm.TargetMachine:
    target = llvm.Target.from_triple(llvm.get_process_triple())
    return target.create_target_machine(*PROCESSOR, opt=3, jit=True)


def _object_file(text: str) -> bytes:
    module, machine = llvm.parse_assembly(text), _target_machine()
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))


class Program:
    """Loaded machine code. Calling it does what `part.advance()` does, with the GIL released."""

    def __init__(self, translation: Translation) -> None:
        self.translation = translation
        origin = (
            f"{llvmlite.__version__} {llvm.get_process_triple()} {PROCESSOR} {translation.text}"
        )
        code = cache.kept(origin, lambda: _object_file(translation.text))
        self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), _target_machine())
        self._engine.add_object_file(llvm.ObjectFileRef.from_data(code))
        self._engine.finalize_object()
        address = self._engine.get_function_address(ENTRY_POINT)
        self._entry = ctypes.CFUNCTYPE(ctypes.c_int64, ctypes.c_void_p)(address)
        self._layout = struct.Struct("".join(CODES[slot.kind] for slot in translation.slots))
        self._fields: list[tuple[Callable[[Part], Any], str, type]] = [
            (attrgetter(".".join(path[:-1])) if path[1:] else lambda part: part, path[-1], kind)
            for path, kind in translation.slots
        ]

    def __call__(self, part: Part) -> None:
        numbers: list[float] = []
        scalars = []
        for find_owner, name, kind in self._fields:
            owner = find_owner(part)
            value = getattr(owner, name)
            if kind is memoryview:
                numbers += np.asarray(value).ctypes.data, len(value)
            else:
                scalars.append((len(numbers), owner, name, kind))
                numbers.append(value)
        slots = ctypes.create_string_buffer(self._layout.pack(*numbers), self._layout.size)
        try:
            status = self._entry(slots)
        finally:  # Ctrl+C surfaces here, after the arrays have changed
            after = self._layout.unpack(slots)
            for index, owner, name, kind in scalars:
                if after[index] != numbers[index] or not after[index]:  # 0 may have become -0
                    setattr(owner, name, kind(after[index]))
        if status:
            raise self.translation.errors[status - 1]
