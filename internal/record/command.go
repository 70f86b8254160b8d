package record

import (
	"errors"
	"io"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"
)

// child is one run of the command.
type child struct {
	*exec.Cmd
	exited chan struct{}
}

// start runs the command. As in a shell, a file that the kernel cannot run is taken for a script.
func (o *Options) start() (*child, error) {
	cmd := o.command(o.Command)
	err := cmd.Start()
	if errors.Is(err, syscall.ENOEXEC) && isText(cmd.Path) {
		cmd = o.command(append([]string{"/bin/sh", cmd.Path}, o.Command[1:]...))
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	c := &child{cmd, make(chan struct{})}
	go func() {
		_ = cmd.Wait() // its status is in cmd.ProcessState
		close(c.exited)
	}()
	return c, nil
}

func (o *Options) command(args []string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = o.Stdin, o.Stdout, o.Stderr
	return cmd
}

// isText tells a script from a binary for another machine, whose first line has a zero byte.
func isText(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	start := make([]byte, 16)
	n, _ := file.Read(start)
	return !slices.Contains(start[:n], 0)
}

// rewinder returns a function that takes a file on standard input back to where it is now, for the next run.
func (o *Options) rewinder() func() {
	file, ok := o.Stdin.(io.Seeker)
	if !ok {
		return func() {}
	}
	at, _ := file.Seek(0, io.SeekCurrent)
	return func() { _, _ = file.Seek(at, io.SeekStart) } // a pipe or a terminal just goes on
}

func (c *child) hasExited() bool {
	select {
	case <-c.exited:
		return true
	default:
		return false
	}
}

// signaled is added to a signal's number to give the status of a command that it ended.
const signaled = 128

// signal returns the one that ended the command, or 0.
func (c *child) signal() syscall.Signal {
	if status := c.ProcessState.Sys().(syscall.WaitStatus); status.Signaled() {
		return status.Signal()
	}
	return 0
}

// status is as a shell would give it.
func (c *child) status() int {
	if c.signal() != 0 {
		return signaled + int(c.signal())
	}
	return c.ProcessState.ExitCode()
}

// used returns the command's processor time, with that of the children that it has waited for.
func (c *child) used() usage {
	if !c.hasExited() {
		sofar := newMeter([]int{c.Process.Pid}, nil).start
		if sofar != (usage{}) || isRunning(c.Process.Pid) {
			return sofar
		}
		<-c.exited
	}
	return usage{c.ProcessState.UserTime(), c.ProcessState.SystemTime()}
}

// end waits for the command. One that outlives the recording has probably had the same Ctrl-C, and gets a moment
// before it is told to end.
func (c *child) end() {
	select {
	case <-c.exited:
	case <-time.After(time.Second):
		_ = c.Process.Signal(syscall.SIGTERM) // it may just have ended
		<-c.exited
	}
}
