package web

import (
	"context"
	"fmt"
	"os"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
	"agent-kernel/internal/recall"
	"agent-kernel/internal/web/daemon"
)

// Runtime is the daemon's state, and the sessions'.
type Runtime struct {
	Running    bool   `json:"running"`
	StatusPath string `json:"statusPath"`
	*daemon.Process
	SessionCount      int     `json:"sessionCount"`
	ActiveSessions    int     `json:"activeSessions"`
	LastObservationAt db.Time `json:"lastObservationAt"`
	// The uptimes are nil unless it runs.
	UptimeMs      *int64 `json:"uptimeMs"`
	UptimeSeconds *int64 `json:"uptimeSeconds"`
}

// ReadRuntime reports on the daemon.
func ReadRuntime(ctx context.Context, k *kernel.Kernel) (Runtime, error) {
	files := daemon.Files{Home: k.Home()}
	rt := Runtime{StatusPath: files.StatusPath(), Process: files.Running()}
	rt.Running = rt.Process != nil
	if rt.Running {
		up := time.Since(rt.StartedAt).Milliseconds()
		rt.UptimeMs = &up
		rt.UptimeSeconds = new(up / 1000)
	}

	err := k.Store.View(ctx, func(r *db.Reader) (err error) {
		if rt.SessionCount, err = r.Count(db.KindSession, db.Filter{}); err != nil {
			return err
		}
		if rt.ActiveSessions, err = r.Count(db.KindSession, db.Filter{Statuses: []string{"active"}}); err != nil {
			return err
		}

		latest, err := db.List[*db.Observation](r, db.Filter{Newest: true, Limit: 1})
		if len(latest) > 0 {
			rt.LastObservationAt = latest[0].Timestamp
		}
		return err
	})

	return rt, err
}

// RuntimeCheck is one finding on the daemon. Its level is "ok", "warn" or "critical".
type RuntimeCheck struct {
	ID      string `json:"id"`
	Level   string `json:"level"`
	Message string `json:"message"`
}

// RuntimeDiagnosis is the doctor's report on the daemon. Its level is "ok", "warning" or "critical".
type RuntimeDiagnosis struct {
	OK      bool           `json:"ok"`
	Level   string         `json:"level"`
	Home    string         `json:"home"`
	Runtime Runtime        `json:"runtime"`
	Checks  []RuntimeCheck `json:"checks"`
}

// DiagnoseRuntime checks that the daemon runs, and that it is not open to other machines by accident.
func DiagnoseRuntime(ctx context.Context, k *kernel.Kernel) (RuntimeDiagnosis, error) {
	rt, err := ReadRuntime(ctx, k)
	status, statusErr := recall.Status(ctx, k)
	d := RuntimeDiagnosis{OK: true, Level: "ok", Home: k.Home(), Runtime: rt}

	add := func(id, level, format string, args ...any) {
		d.Checks = append(d.Checks, RuntimeCheck{id, level, fmt.Sprintf(format, args...)})
		if level == "critical" {
			d.OK = false
			d.Level = level
		} else if level == "warn" && d.OK {
			d.Level = "warning"
		}
	}

	add("kernel-home", "ok", "The store is in %s.", d.Home)
	if rt.Running {
		add("runtime-daemon", "ok", "The daemon runs on port %d.", rt.Port)
	} else {
		add("runtime-daemon", "warn", "The daemon is stopped. Only its HTTP routes need it: "+
			"`agent-kernel daemon start`.")
	}

	if rt.Running && !daemon.IsLoopback(rt.Host) {
		add("runtime-bind", "critical", "It listens on %s, without encryption: "+
			"keep it behind a tunnel or on a network that you trust.", rt.Host)
	} else {
		add("runtime-bind", "ok", "No other machine can reach it.")
	}

	if os.Getenv(daemon.RemoteVariable) != "" && os.Getenv(daemon.TokenVariable) == "" {
		add("runtime-secret", "critical", "%s is set without %s.", daemon.RemoteVariable, daemon.TokenVariable)
	} else {
		add("runtime-secret", "ok", "Remote use is off, or has a token.")
	}

	add("sessions", "ok", "Sessions: %d, of which %d active.", rt.SessionCount, rt.ActiveSessions)
	add("pending-proposals", "ok", "Pending proposals: %d.", status.PendingProposals)
	add("failure-lessons", "ok", "Failure lessons: %d.", status.FailureLessons)
	return d, kernel.FirstError(err, statusErr)
}
