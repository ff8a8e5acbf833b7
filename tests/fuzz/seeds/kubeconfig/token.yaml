apiVersion: v1
kind: Config
current-context: one
contexts: [{name: one, context: {cluster: one, user: one, namespace: shop}}]
clusters:
- name: one
  cluster: {server: "https://127.0.0.1:6443/prefix/", certificate-authority-data: UEVN, tls-server-name: api, proxy-url: "socks5://127.0.0.1:1080", disable-compression: true}
users:
- name: one
  user: {token: t, tokenFile: token, client-certificate: a.crt, client-key-data: UEVN, as: ann, as-uid: "1", as-groups: [ops], as-user-extra: {a/b: [c]}}
