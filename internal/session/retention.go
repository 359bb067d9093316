package session

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"agent-kernel/db"
	"agent-kernel/internal/kernel"
)

// DefaultRetentionDays is how long the observations of an idle session are kept.
const DefaultRetentionDays = 30

// MaxRetentionDays keeps a cut-off date within what times can hold.
const MaxRetentionDays = 36_500

// The settings that hold the user's limit, which is 0 for none, and the time of the last automatic prune.
const (
	retentionSetting = "retention.days"
	prunedSetting    = "retention.pruned-at"
)

// RetentionConfig has the npm tool's keys.
type RetentionConfig struct {
	Days      int  `json:"runtimeRetentionDays"`
	Automatic bool `json:"autoPruneRawObservations"`
	// These two are always true.
	KeepsLessons  bool `json:"keepFailureEvidence"`
	KeepsMemories bool `json:"keepApprovedMemoryForever"`
}

// Retention says which observations are past an age limit. A session's go together, once it has been idle that long.
type Retention struct {
	Config        RetentionConfig `json:"config"`
	Days          int             `json:"days"`
	Cutoff        db.Time         `json:"cutoff"`
	LogCount      int             `json:"rawLogCount"`
	EligibleCount int             `json:"eligibleCount"`
	EligibleBytes int             `json:"eligibleBytes"`
	Logs          []RetainedLog   `json:"logs"`

	staleEvidence []string
}

// RetainedLog is one session's observations.
type RetainedLog struct {
	db.SessionLog
	Eligible bool `json:"eligible"`
}

func retentionConfig(r *db.Reader) (RetentionConfig, error) {
	config := RetentionConfig{Automatic: true}
	err := kernel.ReadConfig(r, db.ConfigSettings, &config)
	chosen, failed := r.Setting(retentionSetting)
	if days, unset := strconv.Atoi(chosen); unset == nil {
		config.Days = days
		config.Automatic = days > 0
	}

	if config.Days < 1 {
		config.Days = DefaultRetentionDays
	}

	config.Days = min(config.Days, MaxRetentionDays)
	config.KeepsLessons = true
	config.KeepsMemories = true
	return config, kernel.FirstError(err, failed)
}

func retention(k *kernel.Kernel, r *db.Reader, days int) (plan Retention, err error) {
	if plan.Config, err = retentionConfig(r); err != nil {
		return plan, err
	}

	plan.Days = days
	if days == 0 {
		plan.Days = plan.Config.Days
	}

	plan.Cutoff = db.TimeOf(k.Options.Clock().AddDate(0, 0, -plan.Days))
	if plan.staleEvidence, err = r.StaleEvidence(plan.Cutoff); err != nil {
		return plan, err
	}

	logs, err := r.SessionLogs()
	plan.LogCount = len(logs)
	plan.Logs = []RetainedLog{}

	for _, log := range logs {
		eligible := log.UpdatedAt != 0 && log.UpdatedAt < plan.Cutoff
		plan.Logs = append(plan.Logs, RetainedLog{log, eligible})
		if eligible {
			plan.EligibleCount = plan.EligibleCount + 1
			plan.EligibleBytes = plan.EligibleBytes + log.Bytes
		}
	}
	return plan, err
}

// ReadRetention reports on a limit in days. Zero means the configured one.
func ReadRetention(ctx context.Context, k *kernel.Kernel, days int) (Retention, error) {
	return kernel.View(ctx, k, func(r *db.Reader) (Retention, error) { return retention(k, r, days) })
}

// SetRetention sets the limit in days. Zero stops automatic pruning.
func SetRetention(ctx context.Context, k *kernel.Kernel, days int) (config RetentionConfig, err error) {
	err = k.Write(ctx, func(tx *db.Tx) error {
		value := strconv.Itoa(days)
		if err := kernel.FirstError(tx.SetSetting(retentionSetting, value),
			tx.Audit(db.Decision{
				Action:   "set",
				Kind:     db.KindConfig,
				RecordID: retentionSetting,
				Detail:   value,
			})); err != nil {
			return err
		}

		config, err = retentionConfig(&tx.Reader)
		return err
	})
	return config, err
}

// Pruned is what a prune removed, or would remove. Matched and Deleted count sessions.
type Pruned struct {
	DryRun       bool     `json:"dryRun"`
	Cutoff       db.Time  `json:"cutoff"`
	Days         int      `json:"retentionDays"`
	Matched      int      `json:"matched"`
	Deleted      int      `json:"deleted"`
	Observations int      `json:"observations"`
	Bytes        int      `json:"bytes"`
	Sessions     []string `json:"sessions"`
	// Evidence counts the failures that one session met long ago, and that nobody has met or written on since.
	Evidence int `json:"evidence"`
	// Protected names what a prune never touches.
	Protected map[string]bool `json:"protected"`
}

func prunedBy(plan Retention) Pruned {
	pruned := Pruned{
		DryRun:    true,
		Cutoff:    plan.Cutoff,
		Days:      plan.Days,
		Matched:   plan.EligibleCount,
		Bytes:     plan.EligibleBytes,
		Sessions:  []string{},
		Evidence:  len(plan.staleEvidence),
		Protected: map[string]bool{"approvedMemory": true, "policies": true, "failureLessons": true, "episodes": true},
	}

	for _, log := range plan.Logs {
		if log.Eligible {
			pruned.Sessions = append(pruned.Sessions, log.SessionID)
			pruned.Observations = pruned.Observations + log.Observations
		}
	}
	return pruned
}

// Prune removes the observations and the one-off evidence that are past a limit in days, by default the configured one.
func Prune(ctx context.Context, k *kernel.Kernel, days int, dryRun bool) (pruned Pruned, err error) {
	if dryRun {
		plan, err := ReadRetention(ctx, k, days)
		return prunedBy(plan), err
	}
	err = k.Write(ctx, func(tx *db.Tx) error {
		pruned, err = prune(k, tx, days)
		return err
	})
	return pruned, err
}

func prune(k *kernel.Kernel, tx *db.Tx, days int) (Pruned, error) {
	plan, err := retention(k, &tx.Reader, days)
	pruned := prunedBy(plan)
	pruned.DryRun = false
	pruned.Deleted = pruned.Matched
	for _, session := range pruned.Sessions {
		err = kernel.FirstError(err, tx.DeleteObservations(session),
			kernel.Audit(tx, "prune", &db.Session{ID: session}, fmt.Sprintf("idle for %d days", plan.Days)))
	}
	if err != nil {
		return pruned, err
	}

	for _, id := range plan.staleEvidence {
		if err := tx.PruneLesson(id); err != nil {
			return pruned, err
		}
	}
	return pruned, nil
}

// PruneIfDue applies the configured limit, at most once a day. A failure only puts that off.
func PruneIfDue(ctx context.Context, k *kernel.Kernel) {
	due, err := kernel.View(ctx, k, func(r *db.Reader) (bool, error) {
		config, err := retentionConfig(r)
		last, failed := r.Setting(prunedSetting)
		at, _ := time.Parse(time.RFC3339, last) // never is long ago
		return config.Automatic && k.Options.Clock().Sub(at).Abs() >= 24*time.Hour, kernel.FirstError(err, failed)
	})
	if err == nil && due {
		err = k.Write(ctx, func(tx *db.Tx) error {
			tx.Actor = "agent-kernel"
			_, err := prune(k, tx, 0)
			return kernel.FirstError(err, tx.SetSetting(prunedSetting, tx.Now().String()))
		})
	}

	if err != nil {
		k.Notify(fmt.Sprintf("Old observations could not be pruned: %v", err))
	}
}
