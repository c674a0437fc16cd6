trust-session: &session
  description: A root of trust opens a session key, by ML-KEM-768 decapsulation
  top: open_session
  main: main.c
  sources:
    - ../mlkem/mlkem.c
    - ../mldsa/mldsa.c
    - ../mldsa/poly.c
    - ../slhdsa/slhdsa.c
    - ../common/sha3.c
    - ../../mlkem_entry/mlkem_entry.c
    - ../../slhdsa_chain/slhdsa_chain.c
  kernels: [keccak, mlkem_ntt, mlkem_intt, mlkem_basemul, mlkem_noise, mlkem_uniform, mldsa_ntt, mldsa_intt, slhdsa_hash]

trust-update:
  <<: *session
  description: It checks an update, by ML-DSA-65 verification
  top: check_update

trust-boot:
  <<: *session
  description: It checks its firmware at boot, by SLH-DSA-SHAKE-128f verification
  top: check_boot
