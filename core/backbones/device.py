"""Where torch trains. Importing this imports torch."""

import os

import torch


def choose_device() -> tuple[torch.device, tuple[str, ...]]:
    """The GPU if it passes a trial, else the CPU; and a note if there is one that did not."""
    if not torch.cuda.is_available():
        return torch.device("cpu"), ()
    os.environ.setdefault("CUBLAS_WORKSPACE_CONFIG", ":4096:8")  # Or products may vary by run.
    try:
        # A card that this build of torch no longer supports is "available" until it is used.
        trial = torch.ones(2, 2, device="cuda")
        (trial @ trial).sum().item()
    except (RuntimeError, AssertionError) as error:
        cause = str(error).partition("\n")[0]
        return torch.device("cpu"), (f"Trained on the CPU, because the GPU failed: {cause}",)
    torch.use_deterministic_algorithms(True, warn_only=True)
    # The fused kernels of attention sum their gradients in no fixed order.
    torch.backends.cuda.enable_flash_sdp(False)
    torch.backends.cuda.enable_mem_efficient_sdp(False)
    torch.backends.cuda.enable_cudnn_sdp(False)
    return torch.device("cuda"), ()


DEVICE, DEVICE_NOTES = choose_device()
