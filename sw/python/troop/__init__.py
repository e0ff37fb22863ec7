"""Troop, an open parallel computer: runs TAO programs on its model, its Verilog or a board."""

from . import tnt
from ._machine import Machine
from ._native import CompileError, Error
from ._run import Result, run

__all__ = ["CompileError", "Error", "Machine", "Result", "run", "tnt"]
