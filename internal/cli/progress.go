package cli

import (
	"fmt"
	"os"
	"sync"
	"time"

	"github.com/hotasm/hotasm/internal/printable"
)

// progress is a line on standard error that tells of long work. It stays away from short work, and from anything
// but a terminal. A nil progress shows nothing.
type progress struct {
	mu    sync.Mutex
	next  time.Time // of the next update
	shown bool
	// listener takes the place of standard error while the browser has the terminal. It is called under mu.
	listener func(line string, warning bool)
}

func newProgress() *progress {
	if !isTerminal(os.Stderr) {
		return nil
	}
	return &progress{next: time.Now().Add(300 * time.Millisecond)}
}

// update says how far a task has come. A total of zero is unknown, and done then counts bytes.
func (p *progress) update(task string, done, total int64) {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	now := time.Now()
	if now.Before(p.next) {
		return
	}
	p.next = now.Add(100 * time.Millisecond)
	amount := fmt.Sprintf("%d MB", done>>20)
	if total > 0 {
		amount = fmt.Sprintf("%d%%", 100*done/total)
	}
	if p.listener != nil {
		p.listener(task+": "+amount, false)
		return
	}
	p.shown = true
	fmt.Fprintf(os.Stderr, "\r%.60s: %s\x1b[K", printable.String(task), amount)
}

// divert sets the listener.
func (p *progress) divert(listener func(line string, warning bool)) {
	p.clear()
	if p != nil {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.listener = listener
	}
}

// diverts gives a warning to the listener, if there is one.
func (p *progress) diverts(warning string) bool {
	if p == nil {
		return false
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.listener != nil {
		p.listener(warning, true)
	}
	return p.listener != nil
}

// clear takes the line away before something else is written.
func (p *progress) clear() {
	if p == nil {
		return
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.shown {
		p.shown = false
		fmt.Fprint(os.Stderr, "\r\x1b[K")
	}
}

// Write writes to standard output, which may be the same terminal.
func (p *progress) Write(text []byte) (int, error) {
	if p != nil && isTerminal(os.Stdout) {
		p.clear()
	}
	return os.Stdout.Write(text)
}
