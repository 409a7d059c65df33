#include "server/admin/certificate.h"

#include <arpa/inet.h>
#include <fcntl.h>
#include <openssl/pem.h>
#include <openssl/rand.h>
#include <openssl/x509v3.h>

#include <algorithm>
#include <cerrno>

#include "absl/functional/function_ref.h"
#include "absl/strings/ascii.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "proto/wire/credentials.h"

namespace gpuwire::admin {
namespace {

using wire::Owned;

const char* KindOf(const std::string& name) {
  in6_addr address = {};
  if (inet_pton(AF_INET, name.c_str(), &address) == 1 ||
      inet_pton(AF_INET6, name.c_str(), &address) == 1) {
    return "IP:";
  }
  return absl::StrContains(name, "://") ? "URI:" : "DNS:";
}

bool Extend(X509* certificate, int kind, const std::string& value) {
  X509V3_CTX context = {};
  X509V3_set_ctx(&context, certificate, certificate, nullptr, nullptr, 0);
  const Owned<X509_EXTENSION> extension(X509V3_EXT_conf_nid(nullptr, &context, kind, value.c_str()),
                                        X509_EXTENSION_free);
  return extension != nullptr && X509_add_ext(certificate, extension.get(), -1) == 1;
}

bool Fill(X509* certificate, EVP_PKEY* key, const std::string& alternatives, int days) {
  uint64_t serial = 0;
  if (RAND_bytes(reinterpret_cast<unsigned char*>(&serial), sizeof serial) != 1) return false;
  // Trust stores look certificates up by their subjects, so no two may have the same.
  const std::string subject = absl::StrCat("gpuwire ", absl::Hex(serial));
  X509_NAME* name = X509_get_subject_name(certificate);
  return X509_set_version(certificate, X509_VERSION_3) == 1 &&
         ASN1_INTEGER_set_uint64(X509_get_serialNumber(certificate), serial) == 1 &&
         X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, nullptr) != nullptr &&
         X509_time_adj_ex(X509_getm_notAfter(certificate), days, 0, nullptr) != nullptr &&
         X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                    reinterpret_cast<const unsigned char*>(subject.c_str()), -1, -1,
                                    0) == 1 &&
         X509_set_issuer_name(certificate, name) == 1 && X509_set_pubkey(certificate, key) == 1 &&
         Extend(certificate, NID_basic_constraints, "critical,CA:FALSE") &&
         Extend(certificate, NID_ext_key_usage, "serverAuth,clientAuth") &&
         Extend(certificate, NID_subject_alt_name, alternatives) &&
         X509_sign(certificate, key, EVP_sha256()) > 0;
}

absl::Status Create(const std::string& path, mode_t mode, absl::FunctionRef<int(BIO*)> write) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
  if (file >= 0 && write(Owned<BIO>(BIO_new_fd(file, BIO_CLOSE), BIO_free_all).get()) == 1) {
    return absl::OkStatus();
  }
  return absl::ErrnoToStatus(errno, "cannot create " + path);
}

}  // namespace

absl::Status WriteCertificate(const std::string& stem, std::span<const std::string> names,
                              int days) {
  if (days < 1 || days > 36500) return absl::InvalidArgumentError("--days must be 1 to 36500");
  std::string alternatives;
  for (const std::string& name : names) {
    if (name.empty() || absl::StrContains(name, ',') ||
        !std::ranges::all_of(name, absl::ascii_isgraph)) {
      return absl::InvalidArgumentError("\"" + name + "\" is no host name, IP address or URI");
    }
    absl::StrAppend(&alternatives, alternatives.empty() ? "" : ",", KindOf(name), name);
  }
  const Owned<EVP_PKEY> key(EVP_PKEY_Q_keygen(nullptr, nullptr, "EC", "P-256"), EVP_PKEY_free);
  const Owned<X509> certificate(X509_new(), X509_free);
  if (key == nullptr || !Fill(certificate.get(), key.get(), alternatives, days)) {
    return absl::InternalError("OpenSSL cannot make the certificate");
  }
  absl::Status status = Create(stem + ".key", 0600, [&](BIO* file) {
    return PEM_write_bio_PrivateKey(file, key.get(), nullptr, nullptr, 0, nullptr, nullptr);
  });
  if (!status.ok()) return status;
  status = Create(stem + ".crt", 0644,
                  [&](BIO* file) { return PEM_write_bio_X509(file, certificate.get()); });
  if (!status.ok()) unlink((stem + ".key").c_str());
  return status;
}

}  // namespace gpuwire::admin
