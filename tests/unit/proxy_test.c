#include <stdlib.h>

#include "../../src/kube/proxy.h"
#include "support/harness.h"

#define PROXY "http://proxy.test:3128"

static const char *proxy_for(const char *server)
{
    struct arena arena = {0};
    struct url url;
    ck_assert(url_parse(&arena, server, "https", &url));
    const char *proxy = proxy_from_environment(&url);
    arena_free(&arena);
    return proxy;
}

static void forget_proxies(void)
{
    static const char *const names[] = {"HTTPS_PROXY", "https_proxy", "HTTP_PROXY", "http_proxy",
                                        "ALL_PROXY",   "all_proxy",   "NO_PROXY",   "no_proxy"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        ck_assert_int_eq(unsetenv(names[i]), 0);
}

static const struct {
    const char *no_proxy;
    const char *server;
    bool direct;
} exemptions[] = {
    {"", "api.corp.test", false},
    {" , :443,", "api.corp.test", false},
    {"other.test, *", "api.corp.test", true},
    {"corp.test", "corp.test", true},
    {"corp.test", "api.eu.corp.test", true},
    {"corp.test", "megacorp.test", false},
    {".corp.test", "api.corp.test", true},
    {".corp.test", "corp.test", false},
    {"*.corp.test", "api.corp.test", true},
    {"*.corp.test", "corp.test", false},
    {"*corp.test", "api.corp.test", false},
    {"a.test , Corp.Test ", "API.corp.test", true},
    {"a.test corp.test", "corp.test", false},
    {"api.corp.test:6443", "api.corp.test:6443", true},
    {"api.corp.test:6443", "api.corp.test", false},
    {"*.corp.test:443", "api.corp.test", true},
    {"192.0.2.7", "192.0.2.7:6443", true},
    {"192.0.2.7", "192.0.2.70", false},
    {"192.0.2.7:6443", "192.0.2.7:6443", true},
    {"192.0.2.7:443", "192.0.2.7:6443", false},
    {".2.7", "192.0.2.7", false},
    {"192.0.2.0/25", "192.0.2.127", true},
    {"192.0.2.0/25", "192.0.2.128", false},
    {"192.0.2.0/33,192.0.2.0/", "192.0.2.0", false},
    {"0.0.0.0/0", "api.corp.test", false},
    {"0.0.0.0/0", "[2001:db8::1]", false},
    {"2001:db8:0::1", "[2001:DB8::1]:6443", true},
    {"[2001:db8::1]:6443", "[2001:db8::1]:6443", true},
    {"[2001:db8::1]:443", "[2001:db8::1]:6443", false},
    {"2001:db8::/32", "[2001:db8:7::1]", true},
    {"", "localhost:6443", true},
    {"", "127.0.0.2", true},
    {"", "[::1]", true},
};

START_TEST(no_proxy_exempts_what_go_exempts)
{
    forget_proxies();
    setenv("HTTPS_PROXY", PROXY, 1);
    setenv("NO_PROXY", exemptions[_i].no_proxy, 1);
    ck_assert_pstr_eq(proxy_for(exemptions[_i].server), exemptions[_i].direct ? NULL : PROXY);
}

START_TEST(each_scheme_has_its_variable_and_capitals_win)
{
    forget_proxies();
    setenv("ALL_PROXY", "all", 1);
    setenv("HTTP_PROXY", "plain", 1);
    ck_assert_pstr_eq(proxy_for("https://api.test"), NULL);
    ck_assert_pstr_eq(proxy_for("http://api.test"), "plain");
    setenv("HTTPS_PROXY", "", 1);
    setenv("https_proxy", "small", 1);
    ck_assert_pstr_eq(proxy_for("https://api.test"), "small");
    setenv("HTTPS_PROXY", "capital", 1);
    ck_assert_pstr_eq(proxy_for("https://api.test"), "capital");
    setenv("no_proxy", "api.test", 1);
    ck_assert_pstr_eq(proxy_for("https://api.test"), NULL);
    setenv("NO_PROXY", "other.test", 1);
    ck_assert_pstr_eq(proxy_for("https://api.test"), "capital");
}

void add_tests(TCase *tests)
{
    ADD_ROWS(tests, no_proxy_exempts_what_go_exempts, exemptions);
    tcase_add_test(tests, each_scheme_has_its_variable_and_capitals_win);
}
