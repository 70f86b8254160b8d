module github.com/hotasm/hotasm/browsertest

go 1.26.0

require (
	github.com/coder/websocket v1.8.17
	github.com/hotasm/hotasm v0.0.0
)

require (
	github.com/klauspost/compress v1.20.5 // indirect
	github.com/ulikunitz/xz v0.5.18 // indirect
)

replace github.com/hotasm/hotasm => ..
