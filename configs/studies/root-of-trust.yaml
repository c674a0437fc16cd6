# One set of accelerators beside Ibex for ML-KEM, ML-DSA and SLH-DSA. It names no kernels, so they are chosen.
name: root-of-trust
soc: ibex
workloads:
  - {name: trust-session, weight: 2}  # the most frequent
  - trust-update
  - {name: trust-boot, max_time: 20ms}
budget: {max_area: 200kGE}
