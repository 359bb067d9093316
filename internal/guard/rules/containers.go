package rules

import (
	"slices"
	"strings"

	"agent-kernel/internal/shell"
)

// podman, nerdctl and the standalone compose programs are spelled as docker before these patterns are tried.
var containerRules = []rule{
	{"container.volumes", Ask, "Deletes volumes and the data in them.",
		"Keep the volumes: `docker compose down`, or `docker image prune` to free space.", []string{
			"docker volume rm|remove|prune", "docker system prune +--volumes", "docker system reset",
			"docker machine rm|reset",
			"docker compose down|rm +-v|--volumes", "docker compose up +-V|--renew-anon-volumes",
			"docker rm +-v|--volumes",
			"docker container rm +-v|--volumes",
		}},
	{"container.remove-all", Ask, "Deletes containers, images or services wholesale.",
		"Remove one by name, as in `docker rm web`, or only dangling images: `docker image prune`.", []string{
			"docker system prune +-a|--all", "docker rm …* +-f|--force", "docker container rm …* +-f|--force",
			"docker rmi …* +-f|--force",
			"docker rm|rmi +-a|--all", "docker stack|service|secret rm|remove|down", "docker swarm leave +-f|--force",
		}},
	{"container.prune", Warn, "Deletes stopped containers, or images that must then be fetched or built again.",
		"See what takes the space first: `docker system df`.", []string{
			"docker system|container prune", "docker image prune +-a|--all",
		}},
	{"container.machine", Ask, "Deletes a virtual machine or a local cluster with all that it holds.",
		"Stop it instead, as with `vagrant halt` or `minikube stop`.", []string{
			"vagrant destroy", "minikube|colima|limactl|multipass|lxc|incus delete", "kind delete",
			"k3d cluster delete",
			"virsh undefine|vol-delete|pool-delete", "vboxmanage unregistervm +--delete", "wsl +--unregister",
		}},
}

// container handles the container and cluster tools, which can run a command elsewhere.
func (c call) container() (string, bool) {
	switch c.name {
	case "docker-compose", "podman-compose":
		c.args = slices.Concat([]string{"compose"}, c.args)
	case "docker", "podman", "nerdctl", "finch":
	case "kubectl", "oc", "k", "microk8s.kubectl":
		return c.kubectl(), true
	default:
		return "", false
	}

	c.name = "docker"
	words := parseLeading(c.args, "-H -c -l --host --context --config --log-level").operands
	compose := len(words) > 0 && words[0] == "compose"
	if compose || (len(words) > 0 && words[0] == "container") {
		words = parseLeading(words[1:], "-f -p --file --project-name --profile --env-file --project-directory").operands
	}

	if len(words) == 0 || !oneOf(words[0], "exec run") {
		c.matchPatterns()
		return shell.Output, true
	}

	o := parseLeading(words[1:], "-e -u -w -v -p -l -m -h --env --env-file --user --workdir --volume "+
		"--volumes-from --mount --name --network --net --publish --platform --entrypoint --label --memory --cpus "+
		"--gpus --add-host --hostname --restart --device --cap-add --pull --index")
	machine := shell.Remote
	if words[0] == "run" && !compose && !o.has("-v --volume --mount --volumes-from") {
		machine = shell.Disposable
	}

	scope := shell.NewScope(machine, containerDir, "/root", nil)
	scope.Dir = scope.Abs(o.value("-w --workdir"))
	exportLeading(scope, o.values("-e --env"))
	command := slices.Concat(o.values("--entrypoint"), after(o.operands, 1))
	if len(command) > 0 && command[0] == "--" {
		command = command[1:]
	}

	if host := c.mountedDir(o, scope.Dir); host != "" && !slices.ContainsFunc(command, func(word string) bool {
		return strings.Contains(word, "/")
	}) {
		scope = shell.NewScope(c.Machine, host, c.Scope.Home(), nil) // relative paths are this machine's
	}
	return c.run(scope, command), true
}

// mountedDir returns the folder of this machine that is mounted as a container's working folder, if any.
func (c call) mountedDir(o options, dir string) string {
	for _, mount := range o.values("-v --volume") {
		if parts := strings.Split(mount, ":"); len(parts) > 1 && parts[1] == dir &&
			strings.ContainsAny(parts[0], "./") {
			return c.Abs(parts[0])
		}
	}
	return ""
}
