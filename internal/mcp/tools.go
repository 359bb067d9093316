package mcp

// tools lists every tool. Some hosts send the descriptions with each request, so they are short.
func tools() []tool {
	return []tool{
		{
			name:        "get_context",
			handler:     handle(getContext),
			description: "Get the approved rules, known failures and past work that bear on a task.",
		},
		{
			name:        "get_file_context",
			handler:     handle(getFileContext),
			description: "Get what is known about some files before you edit them.",
		},
		{
			name:        "search_memory",
			handler:     handle(searchMemory),
			description: "Search the approved rules, preferences, workflows and notes.",
		},
		{
			name:        "search_failures",
			handler:     handle(searchFailures),
			description: "Find out whether an error was seen before, and what fixed it.",
		},
		{
			name:        "search_episodes",
			handler:     handle(searchEpisodes),
			description: "Search past conversations of all agents.",
		},
		{
			name:        "capture_failure",
			effect:      adds,
			handler:     handle(captureFailure),
			description: "Record an error, with its cause and fix if known.",
		},
		{
			name:        "propose_memory",
			effect:      adds,
			handler:     handle(proposeMemory),
			description: "Propose a lasting rule or note. It applies only once a person approves it.",
		},
		{
			name:        "guard_command",
			handler:     handle(guardCommand),
			description: "Check whether a shell command would be stopped, without running it.",
		},
		{
			name:        "list_pending",
			handler:     handle(listPending),
			description: "List the proposals that await approval.",
		},
		{
			name:        "get_status",
			skipsImport: true,
			handler:     handle(getStatus),
			description: "Count the stored records and name the current project.",
		},

		{
			name:        "get_constitution",
			tier:        extended,
			handler:     handle(getConstitution),
			description: "Get all standing guidance for this project.",
		},
		{
			name:        "read_episode",
			tier:        extended,
			handler:     handle(readEpisode),
			description: "Read a past conversation, a page at a time.",
		},
		{
			name:        "capture_episode",
			tier:        extended,
			effect:      adds,
			handler:     handle(captureEpisode),
			description: "Save an account of a piece of work.",
		},
		{
			name:        "sync_episodes",
			tier:        extended,
			effect:      adds,
			handler:     handle(syncEpisodes),
			description: "Save the agents' new transcripts as episodes.",
		},

		{
			name:        "approve_memory",
			tier:        approving,
			effect:      decides,
			handler:     handle(approveMemory),
			description: "Approve a proposal. Use it only when the user says so.",
		},
	}
}
