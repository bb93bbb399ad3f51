"""A small builder of ONNX graphs, whose dense layers come in three precisions."""

from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import helper, numpy_helper

from likewise.common.arrays import Floats

CONTRIB = "com.microsoft"
# A normalised, rotated token has near-Gaussian entries of variance one. Clipping them here
# costs less than a coarser step would.
CLIP = 4.2
INLINE_BYTES = 4096  # larger constants go to the file of tensors
ALIGNMENT = 65536  # at which every system can map a tensor into memory


@dataclass(frozen=True)
class Dense:
    """The affine map `x @ weight + bias`."""

    weight: Floats
    bias: Floats

    def then(self, after: "Dense") -> "Dense":
        """The one map that applies this one and then `after`."""
        return Dense(self.weight @ after.weight, self.bias @ after.weight + after.bias)

    def times(self, matrix: Floats) -> "Dense":
        """This map, followed by a matrix."""
        return Dense(self.weight @ matrix, self.bias @ matrix)


class Graph:
    """Nodes are added in order, and named by the strings that the methods return.

    Weights are written to `tensors` as they come, a file that will stand beside the graph under
    `location`. So a model of any size fits, and ONNX Runtime reads only what it uses.
    """

    def __init__(self, precision: str, tensors: IO[bytes], location: str) -> None:
        self._tensors, self._location = tensors, location
        self.quantised = precision == "int8"
        self.dtype = np.dtype(np.float16 if precision == "float16" else np.float32)
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []

    def constant(self, array: NDArray[np.generic]) -> str:
        name = f"c{len(self._constants)}"
        if array.nbytes <= INLINE_BYTES:
            self._constants.append(numpy_helper.from_array(array, name))
            return name
        offset = self._tensors.seek(-self._tensors.tell() % ALIGNMENT, 1)
        self._tensors.write(np.ascontiguousarray(array).data)
        kind = helper.np_dtype_to_tensor_dtype(array.dtype)
        tensor = onnx.TensorProto(name=name, data_type=kind, dims=array.shape)
        tensor.data_location = onnx.TensorProto.EXTERNAL
        for key, value in (
            ("location", self._location),
            ("offset", offset),
            ("length", array.nbytes),
        ):
            tensor.external_data.add(key=key, value=str(value))
        self._constants.append(tensor)
        return name

    def floats(self, values: Floats | float) -> str:
        return self.constant(np.asarray(values, self.dtype))

    def ints(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node(kind, inputs, [name], **attributes))
        return name

    def largest(self, x: str, count: int) -> str:
        """Where the largest numbers of each row are."""
        name = f"n{len(self._nodes)}"
        self._nodes.append(helper.make_node("TopK", [x, self.ints(count)], [f"{name}v", name]))
        return name

    def cast(self, x: str) -> str:
        return self.op("Cast", x, to=helper.np_dtype_to_tensor_dtype(self.dtype))

    def normalise(self, x: str, width: int, epsilon: float) -> str:
        """Divide each token by its root mean square."""
        ones = self.floats(np.ones(width))
        return self.op("SimplifiedLayerNormalization", x, ones, axis=-1, epsilon=epsilon)

    def dense(self, x: str, layer: Dense) -> str:
        """A dense layer in floating point."""
        return self.op(
            "Add", self.op("MatMul", x, self.floats(layer.weight)), self.floats(layer.bias)
        )

    def dense_of_normalised(self, x: str, *layers: Dense) -> list[str]:
        """Dense layers on normalised tokens, whose range is known ahead."""
        if not self.quantised:
            return [self.dense(x, layer) for layer in layers]
        step, zero = self.floats(CLIP / 127), self.constant(np.array(128, np.uint8))
        x = self.op("QuantizeLinear", x, step, zero)
        return [self._integer_dense(x, step, zero, layer) for layer in layers]

    def dense_of_any(self, x: str, layer: Dense) -> str:
        """A dense layer on tokens whose range is measured as they come."""
        if not self.quantised:
            return self.dense(x, layer)
        weight, steps = self._quantise(layer.weight)
        bias = self.floats(layer.bias)
        return self.op("DynamicQuantizeMatMul", x, weight, steps, "", bias, domain=CONTRIB)

    def dense_of_gelu(self, x: str, layer: Dense) -> str:
        """A dense layer on GELU's output. A few tokens are huge, so each gets its own step."""
        if not self.quantised:
            return self.dense(x, layer)
        peak = self.op("ReduceMax", x, self.ints(-1))
        peak = self.op("Max", peak, self.floats(1.0))
        x = self.op("Mul", x, self.op("Reciprocal", peak))
        # GELU is never below -0.17, which takes 38 of the 256 levels.
        step, zero = self.floats(1 / 217), self.constant(np.array(38, np.uint8))
        x = self.op("QuantizeLinear", x, step, zero)
        x = self._integer_dense(x, step, zero, Dense(layer.weight, 0 * layer.bias))
        return self.op("Add", self.op("Mul", x, peak), self.floats(layer.bias))

    def _integer_dense(self, x: str, step: str, zero: str, layer: Dense) -> str:
        weight, steps = self._quantise(layer.weight)
        inputs = x, weight, step, steps, zero, "", self.floats(layer.bias)
        return self.op("MatMulIntegerToFloat", *inputs, domain=CONTRIB)

    def _quantise(self, weight: Floats) -> tuple[str, str]:
        # Without VNNI, x86 adds each two neighbouring products in 16 bits. That cannot saturate
        # if the two weights' sum fits in a byte too, so one graph is right on every processor.
        bounded = np.concatenate([weight, weight[::2] + weight[1::2]])
        steps = np.maximum(np.abs(bounded).max(axis=0), 1e-12) / 127
        return self.constant(np.rint(weight / steps).astype(np.int8)), self.floats(steps)

    def serialise(
        self, dtype: type[np.generic], shape: tuple[int | str, ...], **outputs: str
    ) -> bytes:
        """The finished model. It takes a batch named "input", and each output has float32 rows."""
        kind, floats = helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), onnx.TensorProto.FLOAT
        for name, x in outputs.items():
            self._nodes.append(helper.make_node("Cast", [self.op("Flatten", x)], [name], to=floats))
        graph = helper.make_graph(
            self._nodes,
            "tower",
            [helper.make_tensor_value_info("input", kind, ["batch", *shape])],
            [helper.make_tensor_value_info(name, floats, ["batch", None]) for name in outputs],
            self._constants,
        )
        opsets = [helper.make_opsetid("", 18), helper.make_opsetid(CONTRIB, 1)]
        model: bytes = helper.make_model(
            graph, opset_imports=opsets, ir_version=9
        ).SerializeToString()
        return model
