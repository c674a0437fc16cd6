/* Runs the schemes that the macros name, each through NIST's interface: KEM and SIGNATURE are their prefixes.
 */
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define JOIN(prefix, name) prefix##name
#define OF(prefix, name) JOIN(prefix, name)

#ifndef VERIFIES
#define VERIFIES 1
#endif

enum { kRoom = 20000 };

#ifdef RANDOMBYTES /* for a library that brings none */
#include <sys/random.h>
int randombytes(uint8_t* out, size_t length) { return getrandom(out, length, 0) < 0; }
#endif

static int kem_works(void) {
#ifdef KEM
  int OF(KEM, keypair)(uint8_t*, uint8_t*), OF(KEM, enc)(uint8_t*, uint8_t*, const uint8_t*),
      OF(KEM, dec)(uint8_t*, const uint8_t*, const uint8_t*);
  static uint8_t public_key[kRoom], secret_key[kRoom], ciphertext[kRoom], sent[64], received[64];
  return !OF(KEM, keypair)(public_key, secret_key) && !OF(KEM, enc)(ciphertext, sent, public_key) &&
         !OF(KEM, dec)(received, ciphertext, secret_key) && !memcmp(sent, received, sizeof sent);
#else
  return 1;
#endif
}

static int signature_works(void) {
#ifdef SIGNATURE
  int OF(SIGNATURE, keypair)(uint8_t*, uint8_t*),
      OF(SIGNATURE, signature)(uint8_t*, size_t*, const uint8_t*, size_t, const uint8_t*),
      OF(SIGNATURE, verify)(const uint8_t*, size_t, const uint8_t*, size_t, const uint8_t*);
  static uint8_t public_key[kRoom], secret_key[kRoom], signature[kRoom], message[32] = {1, 2, 3};
  size_t length = 0;
  return !OF(SIGNATURE, keypair)(public_key, secret_key) &&
         !OF(SIGNATURE, signature)(signature, &length, message, sizeof message, secret_key) &&
         (!VERIFIES || !OF(SIGNATURE, verify)(signature, length, message, sizeof message, public_key));
#else
  return 1;
#endif
}

int main(void) { return !(kem_works() && signature_works()); }
