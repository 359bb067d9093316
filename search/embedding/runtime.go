package embedding

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	onnx "github.com/yalue/onnxruntime_go"

	"agent-kernel/internal/file/safefile"
	"agent-kernel/search/vectors"
)

// These name the library that a process has been started to try, and the weights to try it on.
const trialVariable, trialWeightsVariable = "AGENT_KERNEL_TRY_RUNTIME", "AGENT_KERNEL_TRY_WEIGHTS"

// starting keeps two goroutines from starting the runtime, of which a process has one.
var starting sync.Mutex

// startRuntime opens the first copy of ONNX Runtime that works. weights is "" if there is no model yet.
func startRuntime(weights, cacheDir string) error {
	starting.Lock()
	defer starting.Unlock()
	if onnx.IsInitialized() {
		return nil
	}

	var problems []string
	for _, folder := range libraryFolders() {
		for _, library := range librariesIn(folder) {
			err := tryElsewhere(library, weights, cacheDir)
			if err == nil {
				err = open(library)
			}
			if err == nil {
				return nil
			}
			problems = append(problems, fmt.Sprintf("%s does not work (%v)", library, err))
		}
	}

	if len(problems) == 0 {
		problems = []string{"none was found"}
	}
	return fmt.Errorf("%w, and %s. %s", vectors.ErrNoRuntime, strings.Join(problems, "; "), howToGetIt())
}

func howToGetIt() string {
	name := map[string]string{"darwin": "libonnxruntime.dylib", "windows": "onnxruntime.dll"}[runtime.GOOS]
	if name == "" {
		name = "libonnxruntime.so"
	}

	return fmt.Sprintf("In Agent Kernel's sources, run `make runtime`, and then `make install` if you installed it. "+
		"Or take version 1.22 or later from your system's packages (`brew install onnxruntime`), "+
		"or copy %s from an archive at https://github.com/microsoft/onnxruntime/releases to %s", name, programFolder())
}

func programFolder() string {
	program, _ := os.Executable() // without it, only the system's folders are left
	if real, err := filepath.EvalSymlinks(program); err == nil {
		program = real
	}
	return filepath.Dir(program)
}

// libraryFolders lists where to look: ours first, then the system's. The loader's own search is not used, since on
// some systems it includes the working folder, which may be anybody's repository.
func libraryFolders() []string {
	beside := programFolder()
	folders := []string{beside, filepath.Join(beside, "..", "lib", "agent-kernel")}

	for _, variable := range []string{"LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH"} {
		folders = append(folders, filepath.SplitList(os.Getenv(variable))...)
	}
	folders = append(folders, "/usr/local/lib", "/opt/homebrew/lib", "/home/linuxbrew/.linuxbrew/lib", "/usr/lib64",
		"/usr/lib/x86_64-linux-gnu", "/usr/lib/aarch64-linux-gnu", "/usr/lib")

	return slices.DeleteFunc(folders, func(folder string) bool { return !filepath.IsAbs(folder) })
}

// librariesIn returns the copies of the runtime in a folder, whose names may hold a version.
func librariesIn(folder string) (libraries []string) {
	entries, _ := os.ReadDir(folder) // most of the folders do not exist
	for _, entry := range entries {
		isShared := strings.HasPrefix(entry.Name(), "libonnxruntime.") && filepath.Ext(entry.Name()) != ".a"
		if isShared || entry.Name() == "onnxruntime.dll" {
			libraries = append(libraries, filepath.Join(folder, entry.Name()))
		}
	}
	return libraries
}

func open(library string) error {
	// Newer builds of the runtime report on their use to its makers, unless this is set before they start.
	if err := os.Setenv("ORT_DISABLE_TELEMETRY", "1"); err != nil {
		return err
	}

	onnx.SetSharedLibraryPath(library)
	if err := onnx.InitializeEnvironment(onnx.WithLogLevelFatal()); err != nil {
		return err
	}
	return onnx.DisableTelemetry()
}

// tryElsewhere runs a library in a process of its own, because a damaged one kills the process that uses it.
// A library that has passed is not tried again until it or the model changes.
func tryElsewhere(library, weights, cacheDir string) error {
	const patience = 30 * time.Second

	info, err := os.Stat(library)
	if err != nil {
		return err
	}

	stamp := fmt.Sprintln(library, info.Size(), info.ModTime().UnixNano())
	if info, err := os.Stat(weights); err == nil {
		stamp += fmt.Sprintln(weights, info.Size(), info.ModTime().UnixNano())
	}
	stampFile := filepath.Join(cacheDir, "runtime-that-works")
	if passed, _ := os.ReadFile(stampFile); string(passed) == stamp {
		return nil
	}

	program, err := os.Executable()
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()

	trial := exec.CommandContext(ctx, program)
	trial.Env = append(os.Environ(), trialVariable+"="+library, trialWeightsVariable+"="+weights)
	if reason, err := trial.Output(); err != nil && len(reason) > 0 {
		return errors.New(strings.TrimSpace(string(reason)))
	} else if err != nil {
		return errors.New("it is damaged, or was built for another machine")
	}

	if os.MkdirAll(cacheDir, 0o700) == nil {
		_ = safefile.Write(stampFile, []byte(stamp), 0o600) // in a read-only home, the trial is repeated
	}
	return nil
}

// ExitIfTrial does not return in a process that was started to try a library. Call it first in main.
func ExitIfTrial() {
	library := os.Getenv(trialVariable)
	if library == "" || len(os.Args) > 1 {
		return
	}

	if err := open(library); err != nil {
		fmt.Println(err)
		os.Exit(1)
	}

	// Opening reaches little of the library's code. Only a crash counts here: Load reports what is wrong with a model.
	if session, err := openSession(os.Getenv(trialWeightsVariable), false); err == nil {
		const someTokens = 32
		_, _ = (&Model{session: session}).Run(make([]int64, someTokens))
	}
	os.Exit(0)
}
