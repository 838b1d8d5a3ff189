"""Writes tests/data/pytorch: each model's weights and input, and what PyTorch computes from them.

Needs torch and safetensors. From the checkout:

    PYTHONPATH=bench/speed python tests/engine/make_fixtures.py
"""

import runpy

import torch
from safetensors.torch import save_file
from torch_workloads import EncoderLayer, LeNet, SimpleNet, loss_of, training_step


def save(name, model, x, target):
    with torch.no_grad():
        for parameter in model.parameters():
            parameter += torch.randn_like(parameter) * 0.02  # so that no bias is 0 and no norm's weight is 1
    output = model(x)
    loss_of(output, target).backward()
    tensors = {
        "input": x,
        "output": output.detach(),
        "target": target if target.is_floating_point() else target.int(),
    }
    if name == "transformer":
        with torch.no_grad(), torch.autocast("cpu", torch.bfloat16):
            tensors["output.bf16"] = model(x.bfloat16())
    for key, parameter in model.named_parameters():
        path = key.replace("in_proj_", "in_proj.")
        tensors[path], tensors[f"{path}.grad"] = parameter.detach().clone(), parameter.grad.clone()
    step = training_step(model, x, target, 0.003)
    tensors["losses"] = torch.tensor([step().item() for _ in range(10)])
    save_file(
        {key: value.contiguous() for key, value in tensors.items()}, f"tests/data/pytorch/{name}.safetensors"
    )


torch.manual_seed(0)
save("simplenet", SimpleNet(), torch.randn(37, 10), torch.randn(37, 1))
save("lenet", LeNet(size=20, channels=2, dropout=0), torch.rand(5, 2, 20, 20), torch.randint(10, (5,)))
save(
    "transformer", EncoderLayer(width=32, heads=2, hidden=48), torch.randn(3, 11, 32), torch.randn(3, 11, 32)
)

net = runpy.run_path("tests/data/scripts/module.py")["Net"]().eval()
save_file(net.state_dict(), "tests/data/pytorch/module.safetensors")
for is_deep in (True, False):
    print("tests/tracebench/test_script.c expects", net(torch.tensor([1.0, -2, 3, 0.5]), is_deep).tolist())

net = runpy.run_path("tests/data/scripts/module.py")["Convolutional"]()
save_file(net.state_dict(), "tests/data/pytorch/convolutional.safetensors")
print("and", net(torch.tensor([[[[1.0, -2], [3, 0.5]]]])).tolist())
