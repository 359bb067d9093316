package cli

import "slices"

// commands returns the whole command tree.
func commands() *command {
	root := &command{
		name:    program,
		summary: "One shared, human-approved memory for AI coding agents",
		about: "Every command takes --help and --json; --version prints the version. The store is in $" + homeVariable +
			", by default ~/.agent-kernel. Exit codes: " +
			"0 done or nothing found, 1 an error, 2 a check said no.",
		examples: []string{
			"setup",
			`remember "Use pnpm, never npm." --scope project`,
			`context --query "add a dependency" --budget 800`,
			`make test 2>&1 | agent-kernel failure search`,
		},
		subcommands: slices.Concat(
			[]*command{
				setupCommand(), publishing(rememberCommand()), inboxCommand(), publishing(approveCommand()),
				rejectCommand(), searchCommand(), contextCommand(), failureCommand(), publishCommand(), uiCommand(),
				doctorCommand(),
			},
			under("Memory", memoryCommand(), proposeCommand(), modeCommand(), fileContextCommand(), routeCommand(),
				synonymCommand(), semanticCommand()),
			under("History", impactCommand(), episodeCommand(), sessionCommand(), captureCommand(), retentionCommand()),
			under("Agents", initCommand(), syncCommand(), linkCommand(), unlinkCommand(), compileCommand(),
				startCommand(), enforceCommand(), hookCommand(), mcpCommand(), daemonCommand()),
			under("Checks", guardCommand(), gateCommand(), reviewCommand(), gitHookCommand(), architectureCommand(),
				manifestCommand()),
			under("Data", importCommand(), migrateCommand(), exportCommand(), knowledgeCommand(), remoteCommand(),
				backupCommand(), restoreCommand()),
			under("Upkeep", statusCommand(), validateCommand(), reindexCommand(), projectCommand(), agentCommand(),
				completionCommand(), completeCommand()),
		),
	}
	return root.link()
}
