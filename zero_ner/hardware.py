"""What this machine runs well."""

import torch


def has_fast_bf16() -> bool:
    """Without its own instructions, bf16 is several times slower than fp32."""
    if torch.cuda.is_available():
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return torch.cpu._is_avx512_bf16_supported()
