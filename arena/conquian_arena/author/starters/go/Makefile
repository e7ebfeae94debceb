# `make` builds ./bot, which is handed in with this folder. It needs Go, protoc, and protoc's two
# plugins for Go. On Debian and Ubuntu:
#   sudo apt install golang-go golang-google-grpc-dev golang-google-protobuf-dev \
#     golang-github-golang-protobuf-1-5-dev protobuf-compiler protoc-gen-go protoc-gen-go-grpc

# Debian's own copy of gRPC is used if it is there. Otherwise Go downloads it.
ifneq ($(wildcard /usr/share/gocode/src/google.golang.org/grpc),)
export GO111MODULE = off
export GOPATH = /usr/share/gocode
else
FETCH = test -f go.mod || go mod init bot; go mod tidy
endif
export CGO_ENABLED = 0

bot: $(wildcard *.go) arena.pb.go
	$(FETCH)
	go build -o bot .

arena.pb.go: arena.proto
	protoc --go_out=. '--go_opt=Marena.proto=./;main' \
		--go-grpc_out=. '--go-grpc_opt=Marena.proto=./;main' arena.proto
