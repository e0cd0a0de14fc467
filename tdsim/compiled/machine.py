"""This computer's processor, and loading object files for it."""

import ctypes
import threading

import llvmlite
import llvmlite.binding as llvm

from tdsim.compiled.shape import Packed
from tdsim.kernel.part import Part

ENTRY_POINT = "tdsim_advance"

llvm.initialize_native_target()
llvm.initialize_native_asmprinter()
_loading = threading.Lock()


def fingerprint() -> str:
    """Differs between computers that cannot share machine code, such as over a network home."""
    features = llvm.get_host_cpu_features().flatten()
    return (
        f"{llvmlite.__version__} {llvm.get_process_triple()} {llvm.get_host_cpu_name()} {features}"
    )


def target_machine() -> llvm.TargetMachine:
    target = llvm.Target.from_triple(llvm.get_process_triple())
    features = llvm.get_host_cpu_features().flatten()
    return target.create_target_machine(llvm.get_host_cpu_name(), features, opt=3, jit=True)


class Kernel:
    """Loaded machine code. Calling it does what `part.advance()` does, with the GIL released."""

    def __init__(self, object_file: bytes) -> None:
        with _loading:
            self._engine = llvm.create_mcjit_compiler(llvm.parse_assembly(""), target_machine())
            self._engine.add_object_file(llvm.ObjectFileRef.from_data(object_file))
            self._engine.finalize_object()
            address = self._engine.get_function_address(ENTRY_POINT)
        self._entry = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(address)

    def __call__(self, part: Part) -> None:
        packed = Packed(part)
        try:
            self._entry(ctypes.byref(ctypes.c_char.from_buffer(packed.buffer)))
        finally:  # Ctrl+C surfaces here, after the arrays have changed
            packed.write_back()
