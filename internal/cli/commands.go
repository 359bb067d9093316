package cli

import "slices"

// commands returns the whole command tree.
func commands() *command {
	root := &command{
		name:    program,
		summary: "One shared, human-approved memory for AI coding agents",
		about: "Every command takes --help and --json; --version prints the version. The store is in $" + homeVariable +
			", by default ~/.agent-kernel. Exit codes: " +
			"0 done or nothing found, 1 an error, 2 a guard, gate or validator said no.",
		examples: []string{
			`remember "Use pnpm, never npm." --scope project`,
			`context --query "add a dependency" --budget 800`,
			`make test 2>&1 | agent-kernel failure search`,
		},
		subcommands: slices.Concat(
			under("Memory", publishing(rememberCommand()), proposeCommand(), inboxCommand(),
				publishing(approveCommand()), rejectCommand(), memoryCommand(), uiCommand()),
			under("Recall", contextCommand(), fileContextCommand(), routeCommand(), searchCommand(), synonymCommand(),
				semanticCommand()),
			under("Evidence", failureCommand(), impactCommand(), episodeCommand(), sessionCommand(), captureCommand(),
				retentionCommand()),
			under("Agents", syncCommand(), linkCommand(), unlinkCommand(), publishCommand(), compileCommand(),
				startCommand(), enforceCommand(),
				hookCommand(), mcpCommand(), daemonCommand()),
			under("Limits", guardCommand(), gateCommand(), reviewCommand(), gitHookCommand(), architectureCommand(),
				manifestCommand(), modeCommand()),
			under("Set-up", initCommand(), statusCommand(), doctorCommand(), validateCommand(), reindexCommand(),
				projectCommand(), agentCommand(), completionCommand(), completeCommand()),
			under("Data", migrateCommand(), exportCommand(), importCommand(), knowledgeCommand(), remoteCommand(),
				backupCommand(), restoreCommand()),
		),
	}
	return root.link()
}
