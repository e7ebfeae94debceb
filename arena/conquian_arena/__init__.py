"""The runner behind the `conquian` command. Its Python names are not a public interface."""
