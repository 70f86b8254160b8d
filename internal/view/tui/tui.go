// Package tui is the terminal browser: a list of hot functions, call trees, a flame graph, and listings to move around
// in with perf's keys.
//
// Functions and trees are built away from the goroutine that draws, and only the rows in sight are formatted. The package
// formats the model and computes nothing; it knows nothing of flags or files.
package tui

import (
	"os"
	"os/signal"
	"syscall"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/colorprofile"

	"github.com/hotasm/hotasm/internal/listing"
	"github.com/hotasm/hotasm/internal/source"
	"github.com/hotasm/hotasm/internal/view/text"
)

// Options are what the browser starts with.
type Options struct {
	text.Style
	// Title names the recordings.
	Title string
	// Direct skips the list if it has only one function.
	Direct bool
	// Tree opens on a call tree if there are call chains, and Upwards makes that the bottom-up one.
	Tree, Upwards bool
	// Filter narrows the list, as if it had been typed.
	Filter string
	// NoInlined leaves inlined functions out of the trees.
	NoInlined bool
	// Finder finds source once that is asked for, which may be later than the start.
	Finder *source.Finder
	// Save writes a file of the given name.
	Save func(name string, content []byte) error
}

// Browser shows a profile on the terminal of standard output. If standard input is not that terminal, keys are read
// from the controlling one.
type Browser struct{ program *tea.Program }

// New returns a browser.
func New(p *listing.Catalog, opts Options) *Browser {
	// Full detection would run tmux and read terminfo. Without colours the cursor still needs attributes.
	colors := max(colorprofile.Env(os.Environ()), colorprofile.ANSI)
	m := newModel(p, opts)
	m.tinted = opts.Color && colors > colorprofile.ANSI
	return &Browser{tea.NewProgram(m, tea.WithColorProfile(colors), tea.WithoutSignalHandler(), tea.WithFPS(120))}
}

// Tell shows a line at the foot of the screen. Any goroutine may call it, and it does not wait.
func (b *Browser) Tell(line string) { go b.program.Send(told(line)) }

// Run returns, with the terminal restored, when the user leaves. If a signal ended it, that is returned.
func (b *Browser) Run() (syscall.Signal, error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, syscall.SIGHUP, syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTERM)
	defer close(signals)
	defer signal.Stop(signals)
	go func() {
		for s := range signals {
			b.program.Send(s)
		}
	}()
	last, err := b.program.Run()
	if err != nil {
		return 0, err
	}
	return last.(*model).signal, nil
}
