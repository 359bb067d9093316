package cli

import (
	"time"

	"github.com/schollz/progressbar/v3"
)

// progress is a bar on standard error. Anywhere but on a terminal it shows nothing.
type progress struct {
	bar *progressbar.ProgressBar
	new func(total int, more ...progressbar.Option) *progressbar.ProgressBar
}

// progress returns a bar that appears at its first report. Call finish before printing anything else.
func (c *call) progress(label string) *progress {
	if !isTerminal(c.options.Stderr) {
		return new(progress)
	}
	return &progress{new: func(total int, more ...progressbar.Option) *progressbar.ProgressBar {
		return progressbar.NewOptions(total, append(more, progressbar.OptionSetWriter(c.options.Stderr),
			progressbar.OptionSetDescription(label), progressbar.OptionSetWidth(30),
			progressbar.OptionThrottle(80*time.Millisecond), progressbar.OptionClearOnFinish())...)
	}}
}

// report moves the bar. One goroutine calls it at a time.
func (p *progress) report(done, total int) {
	if p.new == nil || total <= 0 {
		return
	}
	if p.bar == nil {
		p.bar = p.new(total)
	} else if p.bar.GetMax() != total {
		p.bar.ChangeMax(total)
	}
	_ = p.bar.Set(min(done, total)) // a bar that cannot be drawn does not stop the work
}

// count is report for work whose total is not known.
func (p *progress) count(done int) {
	if p.new == nil {
		return
	}
	if p.bar == nil {
		p.bar = p.new(-1, progressbar.OptionShowCount(), progressbar.OptionSetSpinnerChangeInterval(0))
	}
	_ = p.bar.Set(done) // as in report
}

// finish removes the bar.
func (p *progress) finish() {
	if p.bar != nil {
		_ = p.bar.Finish()
		p.bar = nil
	}
}
