// What a root of trust does, in one program: it opens a session key, and checks two kinds of signature.
#include <string.h>

#include "../common/workload.h"
#include "../mldsa/mldsa.h"
#include "../mlkem/mlkem.h"
#include "../slhdsa/slhdsa.h"

TIMED void open_session(uint8_t* key, const uint8_t* ciphertext, const uint8_t* dk) {
  mlkem_decaps(key, ciphertext, dk);
}

TIMED bool check_update(const uint8_t* signature, const uint8_t* pk, const uint8_t digest[32]) {
  return mldsa_verify(signature, pk, digest, 32);
}

TIMED bool check_boot(uint8_t* root, const uint8_t* signature, const uint8_t* pk, const uint8_t digest[32]) {
  return slhdsa_verify(root, signature, pk, digest, 32);
}

// The fingerprints are those of each scheme's own workloads.
static bool session_works(void) {
  static uint8_t seeds[3 * MLKEM_SEED_BYTES], ek[MLKEM_PUBLIC_BYTES], dk[MLKEM_SECRET_BYTES];
  static uint8_t ciphertext[MLKEM_CIPHERTEXT_BYTES], sent[MLKEM_SEED_BYTES], opened[MLKEM_SEED_BYTES];
  mlkem_init();
  seeded_bytes(seeds, sizeof seeds, 1);
  mlkem_keygen(ek, dk, seeds);
  if (!mlkem_encaps(sent, ciphertext, ek, seeds + 2 * MLKEM_SEED_BYTES)) return false;
  open_session(opened, ciphertext, dk);
  return !memcmp(sent, opened, sizeof sent) && fingerprint(0, ciphertext, sizeof ciphertext) == 0xe53649fe;
}

static bool update_works(void) {
  static uint8_t seed[MLDSA_SEED_BYTES], pk[MLDSA_PUBLIC_BYTES], sk[MLDSA_SECRET_BYTES];
  static uint8_t digest[32], signature[MLDSA_SIGNATURE_BYTES];
  mldsa_init();
  seeded_bytes(seed, sizeof seed, 1);
  mldsa_keygen(pk, sk, seed);
  seeded_bytes(seed, sizeof seed, 100);
  seeded_bytes(digest, sizeof digest, 200);
  mldsa_sign(signature, sk, digest, sizeof digest, seed);
  return check_update(signature, pk, digest) && fingerprint(0, signature, sizeof signature) == 0x96639335;
}

// Verification does the same work on seeded bytes, and a real signature would take long to make.
static bool boot_works(void) {
  static uint8_t pk[SLHDSA_PUBLIC_BYTES], digest[32], signature[SLHDSA_SIGNATURE_BYTES], root[SLHDSA_N];
  uint32_t roots = 0;
  seeded_bytes(pk, sizeof pk, 1);
  seeded_bytes(digest, sizeof digest, 2);
  for (int seed = 100; seed < 102; seed++) {
    seeded_bytes(signature, sizeof signature, seed);
    if (check_boot(root, signature, pk, digest)) return false;
    roots = fingerprint(roots, root, sizeof root);
  }
  return roots == 0x190f4007;
}

int main(void) { return !(session_works() && update_works() && boot_works()); }
