"""Compiles parts with Numba. It runs as a child process: a shape in, an object file out.

This is the only module that imports Numba, and keeping it in a process of its own leaves the
caller responsive and small. A part becomes a pointer into one block of slots, and
each of its methods is compiled for the part's exact class and inlined. The block is copied to the
stack, where LLVM can see that nothing else touches it and keeps its fields in registers.
"""

import functools
import inspect
import pickle
import sys
from pathlib import Path
from typing import Any

import llvmlite.binding as llvm
import numba
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils
from numba.core.typing.templates import AttributeTemplate

from tdsim.compiled.cache import store
from tdsim.compiled.machine import ENTRY_POINT, target_machine
from tdsim.compiled.shape import Array, Constant, Member, Shape
from tdsim.kernel.dice import uint64
from tdsim.kernel.part import rarely

SETTINGS = {"forceinline": True, "_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
SLOT = ir.IntType(64)
SCALARS = {int: types.int64, float: types.float64, bool: types.boolean}


class PartType(types.Type):
    def __init__(self, shape: Shape) -> None:
        self.shape = shape
        self.members = dict(shape.members)
        super().__init__(f"{shape.cls.__name__}{abs(hash(shape))}")

    def member(self, name: str) -> Member | None:
        class_value = getattr(self.shape.cls, name, None)
        class_constant = Constant(class_value) if isinstance(class_value, int) else None
        return self.members.get(name, class_constant)


class PartModel(extending.models.PrimitiveModel):
    def __init__(self, manager: Any, part_type: PartType) -> None:
        super().__init__(manager, part_type, SLOT.as_pointer())


@functools.cache
def type_class(cls: type) -> type[PartType]:
    """The kind of Numba type that has this class's methods."""
    numba_class = type(f"{cls.__name__}Type", (PartType,), {})
    extending.register_model(numba_class)(PartModel)
    for name, method in inspect.getmembers(cls, inspect.isfunction):
        if not name.startswith("_"):
            chooser = functools.wraps(method)(lambda *_, method=method: method)
            extending.overload_method(numba_class, name, jit_options=SETTINGS)(chooser)
    return numba_class


def declare(shape: Shape) -> PartType:
    for _, member in shape.members:
        if isinstance(member, Shape):
            declare(member)
    return type_class(shape.cls)(shape)


def numba_type(member: Member) -> Any:
    if isinstance(member, Shape):
        return type_class(member.cls)(member)
    if isinstance(member, Array):
        return types.CPointer(getattr(types, member.dtype))
    return SCALARS[type(member.value) if isinstance(member, Constant) else member]


@extending.infer_getattr
class PartAttributes(AttributeTemplate):
    key = PartType

    def generic_resolve(self, part_type: PartType, name: str) -> Any:
        member = part_type.member(name)
        return None if member is None else numba_type(member)


def slot_address(builder: Any, part_type: PartType, part: Any, name: str) -> Any:
    return builder.gep(part, [SLOT(part_type.shape.slot(name))], inbounds=True)


@extending.lower_getattr_generic(PartType)
def load_field(context: Any, builder: Any, part_type: PartType, part: Any, name: str) -> Any:
    member = part_type.member(name)
    assert member is not None
    if isinstance(member, Constant):
        return context.get_constant(numba_type(member), member.value)
    address = slot_address(builder, part_type, part, name)
    if isinstance(member, Shape):
        return address
    stored = context.get_data_type(numba_type(member))
    pointer = builder.bitcast(address, stored.as_pointer())
    return context.unpack_value(builder, numba_type(member), pointer)


@extending.lower_setattr_generic(PartType)
def store_field(context: Any, builder: Any, signature: Any, arguments: Any, name: str) -> None:
    (part_type, value_type), (part, value) = signature.args, arguments
    field_type = numba_type(part_type.member(name))
    address = slot_address(builder, part_type, part, name)
    pointer = builder.bitcast(address, context.get_data_type(field_type).as_pointer())
    value = context.cast(builder, value, value_type, field_type)
    context.pack_value(builder, field_type, value, pointer)


@extending.overload(uint64, jit_options=SETTINGS, strict=False)
def compiled_uint64(number: Any) -> Any:
    return lambda number: numba.uint64(number)


@extending.intrinsic
def expect_false(_: Any, condition: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        bit = cgutils.bool_t
        expect = builder.module.declare_intrinsic(
            "llvm.expect", [bit], ir.FunctionType(bit, [bit] * 2)
        )
        return builder.call(expect, [arguments[0], cgutils.false_bit])

    return types.boolean(types.boolean), generate


@extending.overload(rarely, inline="always", strict=False)
def compiled_rarely(condition: Any) -> Any:
    return lambda condition: expect_false(condition)


def compile_shape(shape: Shape) -> bytes:
    """An object file whose entry point calls `advance()` on a packed part of this shape."""
    root = declare(shape)

    @extending.intrinsic
    def copy_to_stack(_: Any, slots: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            local = cgutils.alloca_once(builder, SLOT, size=shape.slots)
            cgutils.raw_memcpy(builder, local, arguments[0], SLOT(shape.slots), 8)
            return local

        return root(slots), generate

    @extending.intrinsic
    def copy_back(_: Any, slots: Any, part: Any) -> Any:
        def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
            cgutils.raw_memcpy(builder, *arguments, SLOT(shape.slots), 8)

        return types.void(slots, part), generate

    def entry(slots: Any) -> None:
        part = copy_to_stack(slots)
        part.advance()
        copy_back(slots, part)

    signature = types.void(types.CPointer(types.int64))
    function = numba.cfunc(signature, error_model="numpy", _nrt=False)(entry)
    return standalone_object(function.inspect_llvm(), function.native_name)


def standalone_object(assembly: str, entry_name: str) -> bytes:
    """Optimise the module as a whole, dropping all that the entry point does not use."""
    module = llvm.parse_assembly(assembly)
    for symbol in (*module.functions, *module.global_variables):
        if symbol.name == entry_name:
            symbol.name = ENTRY_POINT
        elif not symbol.is_declaration:
            symbol.linkage = "internal"
    machine = target_machine()
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_vectorization = tuning.slp_vectorization = False
    passes = llvm.create_pass_builder(machine, tuning)
    passes.getModulePassManager().run(module, passes)
    return bytes(machine.emit_object(module))


if __name__ == "__main__":
    store(Path(sys.argv[1]), compile_shape(pickle.load(sys.stdin.buffer)))
