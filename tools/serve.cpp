#include "executive/plugins.h"
#include "tools/commands.h"

namespace ocelot::tools {

void addServeCommand(CLI::App& app) {
  CLI::App* command =
      app.add_subcommand("serve", "Offer this machine's devices to remote programs");
  command->footer(
      "A client that has the secret can run any code as this user.\n\n"
      "Example:\n  ocelot serve &\n  ocelot run --device remote ./app");
  const auto options = std::make_shared<executive::ServerOptions>();
  const CLI::Option* device =
      command->add_option("--device", "The device to offer; several with commas between")
          ->type_name("NAME");
  const CLI::Option* port =
      command->add_option("--port", "2011 unless configured; 0 takes a free one")
          ->type_name("N")
          ->check(CLI::Range(0, UINT16_MAX));
  command
      ->add_option("--address", options->address,
                   "The IP address to listen on. Beyond loopback it needs TLS")
      ->capture_default_str();
  CLI::Option* certificate =
      command->add_option("--certificate", options->certificate, "For TLS, as PEM")
          ->type_name("FILE");
  certificate->needs(command->add_option("--key", options->key, "Its private key")
                         ->type_name("FILE")
                         ->needs(certificate));
  command->add_option("--clients", options->maxClients, "The most at once")
      ->check(CLI::Range(1, 4096))
      ->capture_default_str();
  command->add_option("--memory", options->mebibytesPerClient, "The most MiB for each")
      ->check(CLI::Range(1, 1 << 19))
      ->capture_default_str();

  command->callback([=] {
    if (device->count() != 0) overrideDevices(device->as<std::string>(), device->get_name());
    Configuration configuration = loadConfiguration();
    if (port->count() != 0) configuration.port = port->as<std::uint32_t>();
    executive::serve(*options, configuration);
  });
}

}  // namespace ocelot::tools
