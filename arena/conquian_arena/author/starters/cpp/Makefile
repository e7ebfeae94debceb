# `make` builds ./bot, which is handed in with this folder. The machine that runs it needs the same
# releases of gRPC's and protobuf's libraries. On Debian and Ubuntu:
#   sudo apt install g++ pkg-config libgrpc++-dev libprotobuf-dev protobuf-compiler-grpc

CXXFLAGS = -std=c++17 -O2 -g $(shell pkg-config --cflags grpc++ protobuf)
LDLIBS = $(shell pkg-config --libs grpc++ protobuf)

bot: bot.o arena.pb.o arena.grpc.pb.o
	@$(CXX) -o $@ $^ $(LDLIBS)

bot.o: arena.pb.cc
arena.grpc.pb.cc: arena.pb.cc
arena.pb.cc: arena.proto
	protoc --cpp_out=. --grpc_out=. --plugin=protoc-gen-grpc=$$(command -v grpc_cpp_plugin) arena.proto
