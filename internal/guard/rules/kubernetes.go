package rules

import (
	"slices"
	"strings"

	"agent-kernel/internal/shell"
)

var kubernetesRules = []rule{
	{
		id:     "k8s.delete",
		level:  Ask,
		reason: "Deletes cluster resources that hold data or do not come back by themselves.",
		instead: "Preview it with `kubectl delete --dry-run=client -f FILE`, " +
			"or restart with `kubectl rollout restart deployment/NAME`.",
	},
	{"k8s.disrupt", Ask, "Takes workloads down, or replaces or prunes resources.",
		"See the difference first with `kubectl diff -f FILE`, or use `kubectl cordon NODE`.", []string{
			"kubectl drain", "kubectl replace +--force", "kubectl apply +--prune", "kubectl scale +--replicas=0",
		}},
	{"k8s.uninstall", Ask, "Removes a release, an application or a whole cluster.",
		"Preview it with `helm uninstall NAME --dry-run`, or go back with `helm rollback NAME`.", []string{
			"helm uninstall|delete|del|un", "helmfile destroy|delete", "argocd app|appset|cluster|proj delete|rm",
			"flux uninstall|delete",
			"istioctl uninstall", "eksctl|kops|skaffold|kapp delete", "kubeadm reset", "velero ... delete",
			"talosctl reset",
		}},
}

func (c call) kubectl() string {
	c.name = "kubectl"
	o := parse(c.args, "-n -l -f -k -c -o -s --namespace --context --kubeconfig --cluster --user --as --selector "+
		"--field-selector --filename --container --output --server --grace-period --timeout")
	switch verb := o.operand(0); {
	case oneOf(verb, "exec rsh run debug"):
		command := after(o.operands, 2)
		if o.dashes >= 0 {
			command = o.operands[o.dashes:]
		}
		return c.run(shell.NewScope(shell.Remote, containerDir, "/root", nil), command)
	case verb == "delete":
		// A pod is replaced by its controller, and a job is run again.
		lasting := func(kind string) bool {
			kind, _, _ = strings.Cut(strings.ToLower(kind), "/")
			return !oneOf(kind, "po pod pods job jobs")
		}
		kinds := strings.Split(o.operand(1), ",")
		if strings.Contains(o.operand(1), "/") {
			kinds = o.operands[1:]
		}
		if !c.rehearses() && (slices.ContainsFunc(kinds, lasting) || o.has("--all -A --all-namespaces")) {
			c.report("k8s.delete")
		}
	default:
		c.matchPatterns()
	}

	return shell.Output
}
