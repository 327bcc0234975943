"""Writes the weights as 8-bit ONNX, with only operators that the tracker already has."""

import onnx  # type: ignore[import-not-found, unused-ignore]
import torch  # type: ignore[import-not-found, unused-ignore]
from network import ANGLE_RAD, CONTRAST, GREY, LAYERS, Layer, Weights, estimate, kernels
from rendered import People

# The deviation of each component of the embedding, which a sample stores as one byte.
EMBEDDING_DEVIATION = 32.0


def quantise(matrix: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    """Whole numbers, and each row's step."""
    steps = matrix.abs().amax(1) / 127
    return (matrix / steps[:, None]).round().to(torch.int8), steps


def rounded(weights: Weights) -> Weights:
    """The weights as the file holds them."""
    result = {}
    for name, (matrix, bias) in weights.items():
        whole, steps = quantise(matrix)
        result[name] = whole * steps[:, None], bias
    return result


def in_tracker_units(weights: Weights, people: People) -> Weights:
    """Takes the head in radians, and gives radians and an embedding that fills a byte."""
    found = estimate(weights, people.pictures, people.angles("head")).embedding[:, people.open]
    spread = EMBEDDING_DEVIATION / found.std((0, 1))
    log_unit = torch.tensor(ANGLE_RAD).log()
    gain = torch.cat([torch.tensor([ANGLE_RAD, ANGLE_RAD, 1, 1, 1]), spread])
    shift = torch.cat([torch.tensor([0, 0, log_unit, log_unit, 0]), -spread * found.mean((0, 1))])

    result, last = dict(weights), LAYERS[-1]
    for name, added in (last.name, shift), (last.head.name, 0):
        matrix, bias = result[name]
        result[name] = matrix * gain[:, None], bias * gain + added
    for name in (layer.head.name for layer in LAYERS if layer.takes_head):
        result[name] = result[name][0] / ANGLE_RAD, result[name][1]
    first = LAYERS[0].name
    result[first] = result[first][0] / CONTRAST, result[first][1]
    return result


def to_onnx(weights: Weights, people: People) -> bytes:
    weights = in_tracker_units(weights, people)
    nodes: list[onnx.NodeProto] = []
    constants: list[onnx.TensorProto] = []

    def constant(name: str, tensor: torch.Tensor) -> str:
        constants.append(onnx.numpy_helper.from_array(tensor.contiguous().numpy(), name))
        return name

    def node(operator: str, inputs: list[str], **attributes: object) -> str:
        output = f"n{len(nodes)}"
        nodes.append(onnx.helper.make_node(operator, inputs, [output], **attributes))
        return output

    def convolve(layer: Layer, maps: str) -> str:
        matrix, bias = weights[layer.name]
        whole, steps = quantise(matrix)
        stored = [
            constant(layer.name, kernels(layer, whole)),
            constant(f"{layer.name}_step", steps),
        ]
        inputs = [
            maps,
            node("DequantizeLinear", stored, axis=0),
            constant(f"{layer.name}_bias", bias),
        ]
        strides, pads = [layer.stride] * 2, [layer.padding] * 4
        return node("Conv", inputs, kernel_shape=layer.kernel, strides=strides, pads=pads)

    def port(name: str, *shape: int) -> onnx.ValueInfoProto:
        return onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, ["eyes", *shape])

    maps = node("Add", ["picture", constant("minus_grey", torch.tensor([-GREY]))])
    for layer in LAYERS:
        maps = convolve(layer, maps)
        if layer.takes_head:
            maps = node("Add", [maps, convolve(layer.head, "head")])
        if layer != LAYERS[-1]:
            maps = node("Relu", [maps])

    inputs = [port("picture", 1, *people.pictures.shape[-2:]), port("head", 2, 1, 1)]
    outputs = [port(maps, LAYERS[-1].outputs, 1, 1)]
    graph = onnx.helper.make_graph(nodes, "eye_model", inputs, outputs, constants)
    model = onnx.helper.make_model(graph, opset_imports=[onnx.helper.make_opsetid("", 13)])
    onnx.checker.check_model(model, full_check=True)
    return bytes(model.SerializeToString())
