"""What this machine runs well."""

import torch


def has_fast_bf16(use_cpu: bool = False) -> bool:
    """Without its own instructions, bf16 is several times slower than fp32."""
    if use_cpu or not torch.accelerator.is_available():
        return torch.cpu._is_avx512_bf16_supported()
    return torch.cuda.is_available() and torch.cuda.is_bf16_supported(including_emulation=False)
