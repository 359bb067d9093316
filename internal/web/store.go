package web

import (
	"context"
	"sync"
	"time"

	"agent-kernel/internal/backup"
	"agent-kernel/internal/kernel"
)

// upkeepRest is the pause after upkeep, so that a burst of requests pays for it once.
const upkeepRest = 10 * time.Second

// store opens the store for requests, and looks after its index and backups in between.
type store struct {
	options kernel.Options
	upkeep  sync.WaitGroup

	mu       sync.Mutex
	isClosed bool
	// isRunning says that upkeep is under way, and dueAt when it may start again.
	isRunning bool
	dueAt     time.Time
}

// use runs work on the open store, and returns the notices that it gave.
func (s *store) use(ctx context.Context, work func(*kernel.Kernel) error) (notices []string, err error) {
	options := s.options
	options.Notify = func(message string) { notices = append(notices, message) }
	k, err := kernel.Open(ctx, options)
	if err != nil {
		return nil, err
	}
	defer k.Close()

	err = work(k)
	s.startUpkeep(context.WithoutCancel(ctx))
	return notices, err
}

func (s *store) startUpkeep(ctx context.Context) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.isClosed || s.isRunning || time.Now().Before(s.dueAt) {
		return
	}

	s.isRunning = true
	s.upkeep.Go(func() { s.maintain(ctx) })
}

func (s *store) maintain(ctx context.Context) {
	if k, err := kernel.Open(ctx, s.options); err == nil {
		backup.Maintain(ctx, k)
		k.Close()
	}

	s.mu.Lock()
	defer s.mu.Unlock()
	s.isRunning = false
	s.dueAt = time.Now().Add(upkeepRest)
}

// close waits for upkeep, and lets no more start. It is not cut short, which would count as a failed backup.
func (s *store) close() {
	s.mu.Lock()
	s.isClosed = true
	s.mu.Unlock()

	s.upkeep.Wait()
}
