# The binding follows the ConfigMap into whichever namespace an overlay names.
namespace:
  - {kind: MutatingAdmissionPolicyBinding, path: spec/paramRef/namespace, create: true}
