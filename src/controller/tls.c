#include "tls.h"

#include <openssl/err.h>
#include <openssl/x509v3.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "respread/clock.h"
#include "respread/log.h"

/* Nothing renews it while the process runs, and nobody can trust it anyway. */
#define SELF_SIGNED_DAYS 3650

static bool fail(struct error *error, enum error_kind kind, const char *what, const char *name)
{
    unsigned long code = ERR_peek_error();
    const char *reason =
        ERR_SYSTEM_ERROR(code) ? strerror(ERR_GET_REASON(code)) : ERR_reason_error_string(code);
    ERR_clear_error();
    return error_set(error, kind, "%s %s: %s", what, name, reason ? reason : "not usable");
}

static bool describe_self(X509 *certificate, EVP_PKEY *key)
{
    X509_NAME *name = X509_get_subject_name(certificate);
    X509_EXTENSION *names =
        X509V3_EXT_conf_nid(NULL, NULL, NID_subject_alt_name, "DNS:localhost,IP:127.0.0.1,IP:::1");
    bool done = names && X509_set_version(certificate, X509_VERSION_3) &&
                ASN1_INTEGER_set_int64(X509_get_serialNumber(certificate), clock_wall_ms()) &&
                X509_time_adj_ex(X509_getm_notBefore(certificate), -1, 0, NULL) &&
                X509_time_adj_ex(X509_getm_notAfter(certificate), SELF_SIGNED_DAYS, 0, NULL) &&
                X509_NAME_add_entry_by_txt(name, "CN", MBSTRING_ASC,
                                           (const unsigned char *)"respread", -1, -1, 0) &&
                X509_set_issuer_name(certificate, name) && X509_add_ext(certificate, names, -1) &&
                X509_set_pubkey(certificate, key);
    X509_EXTENSION_free(names);
    return done;
}

static bool use_self_signed(SSL_CTX *context, struct error *error)
{
    EVP_PKEY *key = EVP_EC_gen("P-256");
    X509 *certificate = X509_new();
    bool done = key && certificate && describe_self(certificate, key) &&
                X509_sign(certificate, key, EVP_sha256()) > 0 &&
                SSL_CTX_use_certificate(context, certificate) == 1 &&
                SSL_CTX_use_PrivateKey(context, key) == 1;
    X509_free(certificate);
    EVP_PKEY_free(key);
    return done || fail(error, ERROR_SYSTEM, "make", "a certificate");
}

static bool use_files(SSL_CTX *context, const struct serving *serving, struct error *error)
{
    /* An empty passphrase, so that an encrypted key fails and does not prompt. */
    SSL_CTX_set_default_passwd_cb_userdata(context, "");
    if (SSL_CTX_use_certificate_chain_file(context, serving->cert_file) != 1)
        return fail(error, ERROR_INPUT, "--tls-cert-file", serving->cert_file);
    if (SSL_CTX_use_PrivateKey_file(context, serving->key_file, SSL_FILETYPE_PEM) != 1 ||
        SSL_CTX_check_private_key(context) != 1)
        return fail(error, ERROR_INPUT, "--tls-private-key-file", serving->key_file);
    return true;
}

/* On failure the context in use stays. */
static bool renew_context(struct tls *tls, struct error *error)
{
    const struct serving *serving = tls->serving;
    SSL_CTX *context = SSL_CTX_new(TLS_server_method());
    if (!context)
        return fail(error, ERROR_SYSTEM, "set up", "TLS");
    SSL_CTX_set_min_proto_version(context, serving->only_tls13 ? TLS1_3_VERSION : TLS1_2_VERSION);
    SSL_CTX_set_session_cache_mode(context, SSL_SESS_CACHE_OFF);
    SSL_CTX_set_options(context, SSL_OP_NO_RENEGOTIATION);
    if (serving->cert_file ? !use_files(context, serving, error)
                           : !use_self_signed(context, error)) {
        SSL_CTX_free(context);
        return false;
    }
    SSL_CTX_free(tls->context);
    tls->context = context;
    return true;
}

static uint64_t stamp_file(const char *path)
{
    struct stat file;
    if (!path || stat(path, &file) != 0)
        return 0;
    const int64_t parts[] = {(int64_t)file.st_ino, file.st_size, file.st_mtim.tv_sec,
                             file.st_mtim.tv_nsec};
    return map_hash(parts, sizeof parts);
}

static bool files_changed(struct tls *tls)
{
    uint64_t before = tls->files_stamp;
    tls->files_stamp = 3 * stamp_file(tls->serving->cert_file) + stamp_file(tls->serving->key_file);
    return tls->files_stamp != before;
}

bool tls_init(struct tls *tls, const struct serving *serving, struct error *error)
{
    *tls = (struct tls){.serving = serving};
    files_changed(tls);
    return renew_context(tls, error);
}

SSL *tls_session(struct tls *tls)
{
    struct error error;
    if (files_changed(tls) && !renew_context(tls, &error))
        log_warning("%s; still serving the previous certificate", error.text);
    SSL *session = SSL_new(tls->context);
    if (!session) {
        log_error("out of memory");
        abort();
    }
    return session;
}

void tls_free(struct tls *tls)
{
    SSL_CTX_free(tls->context);
}
