#include "proto/wire/credentials.h"

#include <openssl/err.h>
#include <openssl/pem.h>
#include <openssl/sha.h>

#include <utility>

#include "absl/status/statusor.h"
#include "absl/strings/escaping.h"

namespace gpuwire::wire {
namespace {

Owned<BIO> Reader(const Pem& pem) {
  return {BIO_new_mem_buf(pem.text.data(), static_cast<int>(pem.text.size())), BIO_free_all};
}

// OpenSSL's own would ask at the terminal.
int NoPassword(char* /*buffer*/, int /*size*/, int /*writes*/, void* /*data*/) { return -1; }

absl::Status Refuse(const std::string& problem) {
  ERR_clear_error();
  return absl::InvalidArgumentError(problem);
}

// Reads them all.
absl::StatusOr<Owned<X509>> FirstCertificate(const Pem& pem) {
  const Owned<BIO> reader = Reader(pem);
  const auto next = [&]() -> Owned<X509> {
    return {PEM_read_bio_X509(reader.get(), nullptr, NoPassword, nullptr), X509_free};
  };
  Owned<X509> first = next();
  while (first != nullptr && next() != nullptr) {
  }
  if (ERR_GET_REASON(ERR_peek_last_error()) != PEM_R_NO_START_LINE) {
    return Refuse(pem.path + " holds a certificate that is damaged or cut short");
  }
  if (first == nullptr) return Refuse(pem.path + " holds no certificate in PEM format");
  ERR_clear_error();
  return first;
}

}  // namespace

absl::Status CheckCertificates(const Pem& certificates) {
  return FirstCertificate(certificates).status();
}

absl::Status CheckIdentity(const Pem& chain, const Pem& key) {
  const absl::StatusOr<Owned<X509>> certificate = FirstCertificate(chain);
  if (!certificate.ok()) return certificate.status();
  const Owned<EVP_PKEY> parsed(
      PEM_read_bio_PrivateKey(Reader(key).get(), nullptr, NoPassword, nullptr), EVP_PKEY_free);
  if (parsed == nullptr) {
    return Refuse(key.path + " holds no private key in PEM format and without a password");
  }
  if (X509_check_private_key(certificate->get(), parsed.get()) != 1) {
    return Refuse(key.path + " is not the key of the first certificate in " + chain.path);
  }
  return absl::OkStatus();
}

std::string HashToken(std::string_view token) {
  std::string hash(SHA256_DIGEST_LENGTH, 0);
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(),
         reinterpret_cast<unsigned char*>(hash.data()));
  return absl::BytesToHexString(hash);
}

}  // namespace gpuwire::wire
