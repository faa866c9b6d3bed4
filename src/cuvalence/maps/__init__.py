"""Spectrum images, line scans and STXM stacks, from raw counts to maps on disk."""
