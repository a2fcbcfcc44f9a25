#include "client.h"

#include <curl/curl.h>
#include <unistd.h>

#include "loopback.h"
#include "npuscope/base/clock.h"
#include "npuscope/http/caller.h"

enum {
    CONNECT_TIMEOUT_S = 30,
    SILENCE_TIMEOUT_S = 600, /* Completing a large upload keeps a server quiet for a while. */
    POLL_MICROSECONDS = 250000,
    MAX_REPLY_BYTES = 1 << 30
};

struct client {
    CURL *curl;
    char *address;
    char *token_header; /* NULL with no token. */
    char *proxy_header; /* For a proxy with a sign-in of its own; NULL with none. */
    struct buffer reply;
    char failure[CURL_ERROR_SIZE];
};

static size_t take_reply(char *data, size_t size, size_t count, void *context)
{
    struct buffer *reply = context;
    if (size * count > MAX_REPLY_BYTES - reply->size) {
        return 0;
    }
    buffer_add(reply, data, size * count);
    return size * count;
}

static bool read_address(const char *server, char **address, struct error *error)
{
    struct text text = text_of(server);
    if (!text_starts_with(text, "http://") && !text_starts_with(text, "https://")) {
        return FAIL(error, "usage", "--server takes an address such as https://host:8710");
    }
    const char *host = strstr(server, "//") + 2;
    if (memchr(host, '@', strcspn(host, "/")) || strpbrk(host, "?#")) {
        return FAIL(error, "usage",
                    "--server takes no user name, query or fragment; a token goes in "
                    "NPUSCOPE_TOKEN");
    }
    while (text_ends_with(text, "/")) {
        text.size--;
    }
    *address = memory_format("%.*s", TEXT_ARGS(text));
    return true;
}

/* A proxy with a sign-in takes the Authorization header, so our token then has one of its own. */
static bool read_credentials(struct client *client, struct error *error)
{
    struct text token = text_trim(text_of(getenv("NPUSCOPE_TOKEN")));
    struct text proxy = text_trim(text_of(getenv("NPUSCOPE_PROXY_AUTHORIZATION")));
    for (size_t i = 0; i < token.size; i++) {
        if ((unsigned char)token.data[i] <= ' ') {
            return FAIL(error, "usage", "NPUSCOPE_TOKEN must hold the token alone, on one line");
        }
    }
    if (text_contains(proxy, "\n") || text_contains(proxy, "\r")) {
        return FAIL(error, "usage", "NPUSCOPE_PROXY_AUTHORIZATION must be one line");
    }
    if (proxy.size > 0) {
        client->proxy_header = memory_format("Authorization: %.*s", TEXT_ARGS(proxy));
    }
    if (token.size > 0) {
        client->token_header =
            memory_format("%s %.*s", proxy.size > 0 ? TOKEN_HEADER ":" : "Authorization: Bearer",
                          TEXT_ARGS(token));
    }
    return true;
}

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

/* A bundled libcurl knows only where the system that built it keeps its authorities. */
static const char *const system_bundles[] = {
    "/etc/ssl/certs/ca-certificates.crt", /* Debian and Ubuntu. */
    "/etc/pki/tls/certs/ca-bundle.crt",   /* openEuler, Kylin and Red Hat. */
    "/etc/ssl/ca-bundle.pem",             /* SUSE. */
};

/* The curl program reads these variables, in this order, but its library does not. */
static void choose_authorities(CURL *curl, const char *ca_file)
{
    const char *file = ca_file ? ca_file : variable("CURL_CA_BUNDLE");
    if (!file && variable("SSL_CERT_DIR")) {
        curl_easy_setopt(curl, CURLOPT_CAPATH, variable("SSL_CERT_DIR"));
    }
    file = file ? file : variable("SSL_CERT_FILE");
    for (size_t i = 0; !file && i < COUNT_OF(system_bundles); i++) {
        file = access(system_bundles[i], R_OK) == 0 ? system_bundles[i] : NULL;
    }
    if (file) {
        curl_easy_setopt(curl, CURLOPT_CAINFO, file);
    }
}

/* The proxy of http_proxy and its kin would read the token, and then reach its own loopback. */
static bool is_this_machine(const char *address)
{
    CURLU *url = curl_url();
    char *host = NULL;
    bool is_here = url && curl_url_set(url, CURLUPART_URL, address, 0) == CURLUE_OK &&
                   curl_url_get(url, CURLUPART_HOST, &host, 0) == CURLUE_OK &&
                   loopback_is_named(host);
    curl_free(host);
    curl_url_cleanup(url);
    return is_here;
}

bool client_new(const char *server, const char *ca_file, struct client **client,
                struct error *error)
{
    struct client *made = memory_new(1, sizeof *made);
    if (!read_address(server, &made->address, error) || !read_credentials(made, error)) {
        client_free(made);
        return false;
    }
    CURL *curl = made->curl = curl_easy_init();
    if (!curl) {
        memory_exhausted();
    }
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "npuscope/" NPUSCOPE_VERSION);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_ACCEPT_ENCODING, "");
    curl_easy_setopt(curl, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(curl, CURLOPT_LOW_SPEED_TIME, (long)SILENCE_TIMEOUT_S);
    curl_easy_setopt(curl, CURLOPT_ERRORBUFFER, made->failure);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, take_reply);
    curl_easy_setopt(curl, CURLOPT_WRITEDATA, &made->reply);
    choose_authorities(curl, ca_file);
    if (is_this_machine(made->address)) {
        curl_easy_setopt(curl, CURLOPT_PROXY, "");
    }
    *client = made;
    return true;
}

void client_free(struct client *client)
{
    if (client) {
        curl_easy_cleanup(client->curl);
        buffer_free(&client->reply);
        free(client->token_header);
        free(client->proxy_header);
        free(client->address);
        free(client);
    }
}

const char *client_address(const struct client *client)
{
    return client->address;
}

void client_add_escaped(struct buffer *path, const char *value)
{
    char *escaped = curl_easy_escape(NULL, value, 0);
    if (!escaped) {
        memory_exhausted();
    }
    buffer_add_string(path, escaped);
    curl_free(escaped);
}

void client_add_query(struct buffer *path, const char *name, const char *value)
{
    buffer_format(path, "%c%s=", text_contains(buffer_text(path), "?") ? '&' : '?', name);
    client_add_escaped(path, value);
}

static struct curl_slist *add_header(struct curl_slist *headers, const char *line)
{
    if (line && !(headers = curl_slist_append(headers, line))) {
        memory_exhausted();
    }
    return headers;
}

static CURLcode perform(struct client *client, const struct client_request *request)
{
    CURL *curl = client->curl;
    char *url = memory_format("%s/api/v1%s", client->address, request->path);
    char *type = memory_format("Content-Type: %s",
                               request->content_type ? request->content_type : "application/json");
    struct curl_slist *headers = add_header(
        add_header(add_header(NULL, client->token_header), client->proxy_header), request->header);
    if (request->method && strcmp(request->method, "GET") != 0) {
        headers = add_header(headers, type);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDSIZE_LARGE, (curl_off_t)request->body.size);
        curl_easy_setopt(curl, CURLOPT_POSTFIELDS, request->body.size ? request->body.data : "");
    } else {
        curl_easy_setopt(curl, CURLOPT_HTTPGET, 1L);
    }
    curl_easy_setopt(curl, CURLOPT_CUSTOMREQUEST, request->method);
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    client->reply.size = 0;
    CURLcode result = curl_easy_perform(curl);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, NULL);
    curl_slist_free_all(headers);
    free(type);
    free(url);
    return result;
}

static bool fail_to_connect(const struct client *client, CURLcode result, struct error *error)
{
    const char *reason = client->failure[0] ? client->failure : curl_easy_strerror(result);
    if (result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE) {
        return FAIL(error, "tls_failed",
                    "cannot trust %s: %s; --ca-file or CURL_CA_BUNDLE names the certificate of its "
                    "authority",
                    client->address, reason);
    }
    return FAIL(error, result == CURLE_URL_MALFORMAT ? "usage" : "unreachable",
                "cannot reach %s: %s", client->address, reason);
}

static bool fail_with_reply(const struct client *client, long status,
                            const struct json_node *problem, struct error *error)
{
    const char *code = json_tree_string(json_tree_get(problem, "code"), NULL);
    const char *detail = json_tree_string(json_tree_get(problem, "detail"), NULL);
    if (code && detail) {
        bool needs_hint = status == 401 && !strstr(detail, "NPUSCOPE_TOKEN");
        return FAIL(error, code, "%s%s", detail,
                    needs_hint ? " (commands read their token from NPUSCOPE_TOKEN)" : "");
    }
    if (status == 401 || status == 403) {
        return FAIL(error, "bad_reply",
                    "a proxy before %s refused the request with HTTP status %ld; set "
                    "NPUSCOPE_PROXY_AUTHORIZATION to what it wants, for JupyterLab \"token "
                    "THE_LAB'S_TOKEN\", or use the server's own address from its machine",
                    client->address, status);
    }
    char *location = NULL;
    curl_easy_getinfo(client->curl, CURLINFO_REDIRECT_URL, &location);
    if (location) {
        return FAIL(
            error, "bad_reply",
            "%s redirects to %.*s, and a token is not sent on; give --server the final "
            "address or, if that is a proxy's sign-in page, set NPUSCOPE_PROXY_AUTHORIZATION",
            client->address, (int)strcspn(location, "?#"), location);
    }
    if (status >= 502 && status <= 504) {
        return FAIL(error, "unreachable", "a proxy cannot reach %s: HTTP status %ld",
                    client->address, status);
    }
    return FAIL(error, "bad_reply",
                "%s answered with HTTP status %ld, and not as npuscope does; --server takes the "
                "address of the viewer, with any path prefix",
                client->address, status);
}

bool client_send(struct client *client, const struct client_request *request,
                 struct json_tree *reply, struct error *error)
{
    struct json_tree unwanted;
    struct json_tree *tree = reply ? reply : &unwanted;
    *tree = (struct json_tree){0};
    CURLcode result = perform(client, request);
    if (result != CURLE_OK) {
        return fail_to_connect(client, result, error);
    }
    long status = 0;
    curl_easy_getinfo(client->curl, CURLINFO_RESPONSE_CODE, &status);
    bool is_json = status != 204 && json_tree_parse(buffer_text(&client->reply), tree, error);
    bool done = (status / 100 == 2 && (is_json || status == 204)) ||
                fail_with_reply(client, status, is_json ? tree->root : NULL, error);
    if (!reply) {
        json_tree_free(tree);
    }
    return done;
}

bool client_send_when_ready(struct client *client, const struct client_request *request,
                            int64_t wait_seconds, struct json_tree *reply, struct error *error)
{
    int64_t deadline_ns = clock_steady_ns() + wait_seconds * NS_PER_SECOND;
    while (!client_send(client, request, reply, error)) {
        if (!error_is(error, "not_ready") || clock_steady_ns() >= deadline_ns) {
            return false;
        }
        json_tree_free(reply);
        usleep(POLL_MICROSECONDS);
    }
    return true;
}
