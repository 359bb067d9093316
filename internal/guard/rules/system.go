package rules

import (
	"path"
	"slices"
	"strings"

	"agent-kernel/internal/shell"
)

var systemRules = []rule{
	{
		id:      "disk.write-device",
		level:   Deny,
		reason:  "Writes over a disk or a partition.",
		instead: "Write to an image file: `dd if=/dev/zero of=/tmp/disk.img bs=1M count=64`.",
	},
	{
		id:      "disk.format",
		level:   Deny,
		reason:  "Formats, wipes or repartitions a disk.",
		instead: "Look with `lsblk -f`, or try it on an image file: `mkfs.ext4 /tmp/disk.img`.",
	},
	{"disk.volume", Ask, "Destroys or shrinks a volume, a pool, an array or a snapshot.",
		"List them first with `lvs` or `zfs list`, and leave the change to the user.", []string{
			"lvremove|vgremove|pvremove|lvreduce|pvcreate !-t|--test", "lvm lvremove|vgremove|pvremove|lvreduce",
			"zfs|zpool destroy !-n",
			"zfs rollback", "zpool labelclear", "zpool create +-f",
			"btrfs subvolume|subvol|sub|device delete|del|remove",
			"mdadm +--zero-superblock|--create|-C|--stop", "cryptsetup luksformat|lukserase|erase|lukskillslot",
			"nvme format|sanitize",
			"diskutil erase*|zerodisk|randomdisk|secureerase|partitiondisk|reformat", "diskutil apfs delete*|erase*",
			"tmutil delete*",
			"hdparm +--security-erase|--security-erase-enhanced", "dmsetup remove*", "badblocks +-w",
		}},
	{
		id:      "system.permissions",
		level:   Ask,
		reason:  "Changes owners or modes across a tree, or on keys or system files; the old ones are not kept.",
		instead: "Change only the file that needs it, as in `chmod u+x script.sh`.",
	},
	{
		id:      "system.crontab",
		level:   Ask,
		reason:  "Removes or replaces all of the user's scheduled jobs.",
		instead: "Keep the others: `(crontab -l; echo '0 3 * * * job') | crontab -`.",
	},
	{"system.power", Ask, "Shuts the machine down or restarts it.",
		"Restart only the service: `systemctl restart NAME`.", []string{
			"shutdown !-c|-k", "reboot|halt|poweroff", "init|telinit 0|6",
			"systemctl reboot|poweroff|halt|kexec|rescue|emergency", "killall5",
		}},
	{
		"system.account",
		Ask,
		"Deletes a user's account.",
		"Lock it instead: `usermod -L NAME`.",
		[]string{"userdel|deluser"},
	},
	{"system.firewall", Ask, "Drops all firewall rules, which can open the machine or lock you out.",
		"List the rules with `iptables -S`, and change one.",
		[]string{"iptables|ip6tables +-F|--flush", "nft flush ruleset", "ufw reset|disable"}},
	{
		id:      "system.kill-all",
		level:   Ask,
		reason:  "Kills every process, or the first one.",
		instead: "Name the process: `kill 4242`.",
	},
	{
		id:      "system.kill-by-name",
		level:   Ask,
		reason:  "Ends every process of a common name: the user's other programs, and perhaps this agent.",
		instead: "End the one that you started, by its id or by a pattern of its own: `pkill -f 'vite --port 5173'`.",
	},
	{
		id:      "system.fork-bomb",
		level:   Deny,
		reason:  "Starts processes without end.",
		instead: "Give the function a case in which it stops.",
	},
}

// systemTool handles the programs for disks, permissions and scheduled jobs.
func (c call) systemTool() bool {
	switch c.name {
	case "mkfs", "mke2fs", "mkswap", "mkdosfs", "mkntfs", "blkdiscard", "wipefs", "fdisk", "sfdisk", "cfdisk",
		"gdisk", "sgdisk", "parted":
		onDevice := slices.ContainsFunc(c.args, func(arg string) bool {
			return isDevice(arg) || arg == shell.Unset || arg == shell.Output
		})
		if onDevice && !c.rehearses() && !c.onlyReadsDisk() {
			c.report("disk.format")
		}
	case "chmod", "chown", "chgrp", "setfacl":
		c.permissions()
	case "crontab":
		o := parse(c.args, "-u")
		// What is piped in keeps the other jobs only if part of it comes from a program, such as `crontab -l`.
		replaced := oneOf(o.operand(0), "- /dev/null") && shell.Known(c.input(o.operands))
		if o.has("-r") || replaced {
			c.report("system.crontab")
		}
	default:
		return false
	}
	return true
}

func (c call) onlyReadsDisk() bool {
	switch c.name {
	case "wipefs":
		return !c.hasFlag("-a|--all|-o|--offset") || c.hasFlag("-n|--no-act")
	case "fdisk", "sfdisk", "gdisk":
		return c.hasFlag("-l|--list|-d|--dump|-J|--json|-s|-V|--verify|--no-act")
	case "sgdisk":
		return !c.hasFlag("-Z|-z|-o|-d|-n|-g|-l|-R|--zap|--zap-all|--clear|--delete|--new|--load-backup|--replicate")
	case "parted":
		return !slices.ContainsFunc(strings.Fields(strings.Join(c.args, " ")+" "+c.Stdin), func(word string) bool {
			return oneOf(word, "mklabel mktable mkpart rm resizepart")
		})
	}
	return c.name == "mke2fs" && c.hasFlag("-n")
}

func (c call) permissions() {
	var operands []string
	recursive := false
	for _, arg := range c.args {
		if mode := c.name == "chmod" && strings.Trim(arg, "-rwxXst") == ""; !isFlag(arg) || (mode && arg != "--") {
			operands = append(operands, arg)
		} else {
			recursive = recursive || arg == "--recursive" || (arg[1] != '-' && strings.Contains(arg, "R"))
		}
	}

	if len(operands) < 2 || c.Machine == shell.Disposable {
		return
	}

	mode := operands[0]
	sweeping := c.name == "chmod" && fits("777|0777|666|0666|0|000|0000|a+rwx|a=rwx|ugo+rwx|o+w|a+w|a-rwx|"+
		"a=|-rwx|a-r|a-x",
		mode)
	tightens := c.name == "chmod" && fits("600|0600|700|0700|400|0400|go-*|og-*", mode)

	for _, word := range operands[1:] {
		s, ok := c.selectionOf(word, true)
		if !ok {
			continue
		}

		if s.named && !fits("*+x", mode) {
			c.touch(c.Abs(word), true)
		} else if !s.named {
			c.touchAll(s, false)
		}

		tree := recursive || (!s.named && s.everything())
		risky := false
		switch {
		case c.inProject(s.root):
			relative := s.root[len(c.where().project):]
			risky = tree && sweeping && !isGenerated(relative) && !isScratch(relative)
		case c.inTemporary(s.root):
			risky = tree && slices.Contains(c.where().temporary, s.root)
		case c.isVital(s.root):
			risky = tree || sweeping || (isSystemFolder(s.root) && s.named)
		case isSharedCache(s.root, c.home()):
		case isSettings(s.root, c.home()):
			risky = sweeping || (tree && !within(s.root, c.home())) || (!tightens && c.name == "chmod" && recursive) ||
				oneOf(path.Base(s.root), "passwd shadow sudoers")
		default:
			risky = tree && (sweeping ||
				(c.name != "chmod" && c.Machine == shell.Local && !strings.Contains(mode, shell.Given))) // not to $USER
		}

		if risky {
			c.report("system.permissions")
		}
	}
}
