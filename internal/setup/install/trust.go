package install

import "agent-kernel/internal/host"

// HookSteps says what the user still has to do before a host runs the hooks that the plan leaves it with.
// Granting trust is the user's decision, so nothing here does it.
func (in *Installer) HookSteps(h host.Name) (steps []string) {
	steps = in.HooksOff(h)

	inProject := in.Project != ""
	switch h {
	case host.Codex:
		if inProject && !in.codexConfig().trusts(in.Project) {
			steps = append(steps, trustCodexProject)
		}
		if len(in.codexReview().unreviewed) > 0 {
			steps = append(steps, "start codex and trust the hooks with /hooks; "+
				"until then it skips them without a word")
		}
	case host.Gemini:
		steps = append(steps, trustGeminiFolder)
	case host.Copilot:
		if inProject {
			steps = append(steps, trustCopilotFolder)
		}
	case host.Cursor:
		if inProject {
			steps = append(steps, "trust the workspace when Cursor asks")
		}
	}

	if inProject && (h == host.Claude || h == host.Gemini) {
		steps = append(steps, "start it in the project's top folder, since it loads a project's hooks only there")
	}
	return steps
}

// NoteDoubleHooks warns where a host would call the hook from both the user's settings and the project's.
func (in *Installer) NoteDoubleHooks(hosts []host.Name) {
	user := Installer{Machine: in.Machine, Plan: in.Plan}
	for _, h := range hosts {
		if hooks, _ := user.InstalledHooks(h); len(hooks) > 0 && in.Project != "" {
			in.Note("%s: your own settings have the hooks too, so here each is called twice. "+
				"`%s enforce uninstall --host %[1]s` removes those.",
				h, programName)
		}
	}
}

// ServerSteps is HookSteps for the MCP server.
func (in *Installer) ServerSteps(h host.Name) []string {
	switch {
	case h == host.Gemini:
		return []string{trustGeminiFolder}
	case in.Project == "":
	case h == host.Claude:
		return []string{"approve the server " + ServerName + " when it asks"}
	case h == host.Codex && !in.codexConfig().trusts(in.Project):
		return []string{trustCodexProject}
	case h == host.Copilot:
		return []string{trustCopilotFolder}
	}
	return nil
}

const (
	trustCodexProject  = "trust the project when codex asks"
	trustGeminiFolder  = "trust each project's folder when gemini asks"
	trustCopilotFolder = "trust the folder when it asks"
)
