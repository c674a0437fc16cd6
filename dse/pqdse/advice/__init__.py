"""From whole operations and a budget to the kernels that are worth sweeping."""
